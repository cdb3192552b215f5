/* Kernels, copies and the host's calls, through CUPTI's activity API.
 *
 * CUPTI's headers are seldom installed, so the leading fields of its records are declared here.
 * NVIDIA adds new fields only at a record's end.
 */
#include "tracer.h"
#include <dlfcn.h>
#include <regex.h>
#include <signal.h>
#include <time.h>

enum { COPY = 1, FILL = 2, DRIVER = 4, RUNTIME = 5, DEVICE = 8, KERNEL = 10, PEER_COPY = 22 };
enum { FORCED = 1, SYSTEM_THREAD_IDS = 1, MOST_FUNCTIONS = 2048 };
/* A buffer arrives only when its last kernel has ended, so a small one keeps the progress live. */
enum { BUFFER_BYTES = 1 << 18, MICROSECONDS_BETWEEN_FLUSHES = 100000 };

typedef struct {
    uint32_t kind;
    uint16_t caches, registers;
    uint32_t partitions[2];
    uint64_t start, end, completed;
    uint32_t device, context, stream, grid[3], block[3], shared[2], local[2], correlation;
    uint64_t grid_id;
    const char *name;
} Kernel;

typedef struct {
    uint32_t kind;
    uint8_t direction, from, to, flags;
    uint64_t bytes, start, end;
    uint32_t device, context, stream, correlation, rest_of_a_peer[3], peer_correlation;
} Copy;

typedef struct {
    uint32_t kind, function;
    uint64_t start, end;
    uint32_t process, thread, correlation;
} Call;

typedef struct {
    uint32_t kind, flags;
    uint64_t memory[2];
    uint32_t sizes[5], sms, limits[14], major, minor, id, ecc, uuid[4];
    const char *name;
} Device;

/* Frameworks make many other calls, such as cudaGetDevice, which take less time than tracing them. */
static const char TRACED_CALLS[] =
    "Launch|Memcpy|Memset|Synchronize|Malloc|Alloc|Free|Host(Unr|R)egister|Link|GraphInstantiate|"
    "Mem(Create|Release|Map|Unmap|SetAccess|Address)|(Module|Library)Load|(Module|Kernel)GetFunction";

pid_t owner;
static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;
static const char *traced[2][MOST_FUNCTIONS];
static char folder[4096];
static void *cupti;
static int (*timestamp)(uint64_t *);

#define CUPTI(function, ...) ((int (*)())dlsym(cupti, "cupti" #function))(__VA_ARGS__)

/* CUPTI's clock is the real-time clock. */
uint64_t now(void) {
    uint64_t time;
    struct timespec real;
    if (timestamp && owner == getpid() && !timestamp(&time))
        return time;
    clock_gettime(CLOCK_REALTIME, &real);
    return real.tv_sec * UINT64_C(1000000000) + real.tv_nsec;
}

void write_line(FILE *file, Line it) {
    fprintf(file, "%c\t%d\t%" PRIu64 "\t%" PRIu64 "\t%u\t%u\t%u\t%" PRIu64 "\t%u\t%u\t%u\t%u\t%u\t%u\t%u\t",
            it.kind, owner ? owner : getpid(), it.start, it.end, it.id, it.device, it.lane, it.size,
            it.registers, it.grid[0], it.grid[1], it.grid[2], it.block[0], it.block[1], it.block[2]);
    for (const char *at = it.name; at && *at; at++)
        putc_unlocked((unsigned char)*at < ' ' ? ' ' : *at, file);
    putc_unlocked('\n', file);
}

/* A file is renamed only once it is whole. One that ends in `.lost` tells of a full disk. */
void write_file(const char *lines, size_t size) {
    static unsigned count;
    char part[sizeof folder + 64], name[sizeof part];
    unsigned number = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
    snprintf(part, sizeof part, "%s/%010u-%d.part", folder, number, owner);
    FILE *file = fopen(part, "we");
    if (!file)
        return;
    int is_lost = (fwrite(lines, 1, size, file) != size) | fclose(file);
    snprintf(name, sizeof name, "%s/%010u-%d.%s", folder, number, owner, is_lost ? "lost" : "tsv");
    rename(part, name);
}

static void write_copy(FILE *file, const Copy *it) {
    static const char *const ways[] = {"", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA", "DtoD", "HtoH", "PtoP"};
    static const char *const memories[] = {"Unknown", "Pageable", "Pinned", "Device", "Array", "Managed", "Device", "Managed"};
    char name[64] = "Memset (Device)";
    if (it->kind != FILL)
        snprintf(name, sizeof name, "Memcpy %s (%s -> %s)", ways[it->direction % 11], memories[it->from % 8],
                 memories[it->to % 8]);
    uint32_t call = it->kind == PEER_COPY ? it->peer_correlation : it->correlation;
    write_line(file, (Line){it->kind == FILL ? 'F' : 'C', it->start, it->end, call, it->device, it->stream,
                            it->bytes, .name = name});
}

static void write_record(FILE *file, const void *record) {
    const Kernel *k = record;
    const Call *c = record;
    const Device *d = record;
    switch (k->kind) {
    case KERNEL:
        write_line(file, (Line){'K', k->start, k->end, k->correlation, k->device, k->stream,
                                k->shared[0] + k->shared[1], k->name, k->registers,
                                {k->grid[0], k->grid[1], k->grid[2]}, {k->block[0], k->block[1], k->block[2]}});
        break;
    case COPY:
    case PEER_COPY:
    case FILL:
        write_copy(file, record);
        break;
    case DRIVER:
    case RUNTIME:
        if (c->function < MOST_FUNCTIONS && traced[c->kind - DRIVER][c->function])
            write_line(file, (Line){c->kind == DRIVER ? 'D' : 'R', c->start, c->end, c->correlation,
                                    .lane = c->thread, .name = traced[c->kind - DRIVER][c->function]});
        break;
    case DEVICE:
        write_line(file, (Line){'G', 0, 0, d->major, d->id, d->minor, d->sms, .name = d->name});
    }
}

static void write_records(uint8_t *buffer, size_t used, const char *problem) {
    char *lines;
    size_t size;
    FILE *file = open_memstream(&lines, &size);
    if (!file)
        return;
    int (*next)() = used ? (int (*)())dlsym(cupti, "cuptiActivityGetNextRecord") : NULL;
    for (void *record = NULL; next && !next(buffer, used, &record);)
        write_record(file, record);
    if (problem)
        write_line(file, (Line){'!', .name = problem});
    fclose(file);
    write_file(lines, size);
    free(lines);
}

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static void take_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
    size_t dropped = 0;
    (void)size;
    CUPTI(ActivityGetNumDroppedRecords, context, stream, &dropped);
    if (used || dropped)
        write_records(buffer, used, dropped ? "it dropped records" : NULL);
    free(buffer);
}

/* A process that is killed, or leaves by _exit, loses only what came since the last flush. */
static void *keep_flushing(void *unused) {
    for (;;) {
        usleep(MICROSECONDS_BETWEEN_FLUSHES);
        pthread_mutex_lock(&flushing);
        write_ranges();
        CUPTI(ActivityFlushAll, 0);
        pthread_mutex_unlock(&flushing);
    }
    return unused;
}

/* The lock stays taken, so that no flush meets a driver that is being unloaded. */
static void flush_at_exit(void) {
    if (getpid() == owner && !pthread_mutex_lock(&flushing)) {
        write_ranges();
        CUPTI(ActivityFlushAll, FORCED);
    }
}

/* With an older CUPTI, calls can be traced only all together. */
static int trace_calls(int kind, int domain, const char *enabler) {
    int (*enable_one)() = (int (*)())dlsym(cupti, enabler);
    regex_t wanted;
    regcomp(&wanted, TRACED_CALLS, REG_EXTENDED | REG_NOSUB);
    for (uint32_t function = 1; function < MOST_FUNCTIONS; function++) {
        const char *name = NULL;
        if (!CUPTI(GetCallbackName, domain, function, &name) && name && !regexec(&wanted, name, 0, NULL, 0)) {
            traced[kind - DRIVER][function] = name;
            if (enable_one)
                enable_one(function, 1);
        }
    }
    regfree(&wanted);
    return enable_one ? 0 : CUPTI(ActivityEnable, kind);
}

/* Two copies of CUPTI must not both run, so one that the program has loaded comes first. */
static void *load_cupti(const char *ours) {
    void *own = dlsym(RTLD_DEFAULT, "cuptiActivityEnable");
    Dl_info found;
    void *library = own && dladdr(own, &found) ? dlopen(found.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
    return library ? library : dlopen(ours, RTLD_NOW);
}

/* Starts tracing, or returns why it cannot. */
static const char *start(const char *our_cupti) {
    static const int kinds[] = {KERNEL, COPY, PEER_COPY, FILL, DEVICE};
    const char *problem = "it failed";
    if (!(cupti = load_cupti(our_cupti)))
        return dlerror();
    CUPTI(SetThreadIdType, SYSTEM_THREAD_IDS);
    int error = CUPTI(ActivityRegisterCallbacks, give_buffer, take_buffer);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds && !error; i++)
        error = CUPTI(ActivityEnable, kinds[i]);
    if (error || (error = trace_calls(DRIVER, 1, "cuptiActivityEnableDriverApi")) ||
        (error = trace_calls(RUNTIME, 2, "cuptiActivityEnableRuntimeApi"))) {
        CUPTI(GetResultString, error, &problem);
        return problem;
    }
    timestamp = (int (*)(uint64_t *))dlsym(cupti, "cuptiGetTimestamp");
    /* The program's signals must go to the program's threads. */
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_create(&thread, NULL, keep_flushing, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    atexit(flush_at_exit);
    return NULL;
}

/* CUDA calls this as it starts, because CUDA_INJECTION64_PATH names the tracer. */
int InitializeInjection(void) {
    const char *records = getenv("NCUTUI_RECORDS"), *our_cupti = getenv("NCUTUI_CUPTI");
    if (!owner && records && our_cupti) {
        snprintf(folder, sizeof folder, "%s", records);
        owner = getpid();
        write_records(NULL, 0, start(our_cupti));
    }
    return 1;
}
