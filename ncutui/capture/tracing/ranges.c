/* NVTX ranges, through NVTX's documented injection.
 *
 * CUPTI could take them too, but crashes on a range that comes before CUDA has started.
 */
#include "tracer.h"
#include <string.h>
#include <sys/syscall.h>
#include <wchar.h>

enum { CALLBACKS = 1, CORE = 1, CORE_WITH_DOMAINS = 5, ASCII = 1, WIDE = 2, REGISTERED = 3 };
enum { DEEPEST = 256, MOST_BYTES = 1 << 20 };

typedef struct {
    uint64_t unused[4];
    int32_t type;
    const void *text;
} Attributes;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *waiting;
static char *lines;
static size_t size;
static uint32_t last_id;

static __thread struct { const void *domain; uint32_t id; } pushed[DEEPEST];
static __thread int depth, too_deep;

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void give_lock(void) { pthread_mutex_unlock(&lock); }

/* A process that has not started CUDA may never do so, and keeps only its latest ranges. */
static void empty(void) {
    if (!waiting)
        return;
    fclose(waiting);
    if (owner == getpid())
        write_file(lines, size);
    free(lines);
    waiting = NULL;
}

void write_ranges(void) {
    take_lock();
    empty();
    give_lock();
}

static uint32_t note(char kind, uint32_t id, const char *name) {
    Line line = {kind, now(), .id = id, .lane = syscall(SYS_gettid), .name = name};
    line.end = line.start;
    take_lock();
    line.id = id ? id : ++last_id;
    if (waiting || (waiting = open_memstream(&lines, &size))) {
        write_line(waiting, line);
        if (ftell(waiting) > MOST_BYTES)
            empty();
    }
    give_lock();
    return line.id;
}

static char *narrowed(const wchar_t *name) {
    char *text = calloc(1 + (name ? wcslen(name) : 0), 1);
    for (size_t i = 0; text && name && name[i]; i++)
        text[i] = name[i] < 128 ? name[i] : '?';
    return text;
}

static uint64_t start_text(const char *name) { return note('(', 0, name); }

static uint64_t start_wide(const wchar_t *name) {
    char *text = narrowed(name);
    uint64_t id = start_text(text);
    free(text);
    return id;
}

static uint64_t start(const Attributes *it) {
    if (it && it->type == WIDE)
        return start_wide(it->text);
    return start_text(it && (it->type == ASCII || it->type == REGISTERED) ? it->text : NULL);
}

static void end(uint64_t id) {
    if (id)
        note(')', id, NULL);
}

static int push_in(const void *domain, uint64_t id) {
    if (depth == DEEPEST) {
        end(id);
        return depth + too_deep++;
    }
    pushed[depth].domain = domain;
    pushed[depth].id = id;
    return depth++;
}

/* Each domain has a stack of its own. */
static int pop_in(const void *domain) {
    if (too_deep)
        return depth + --too_deep;
    for (int at = depth - 1; at >= 0; at--)
        if (pushed[at].domain == domain) {
            end(pushed[at].id);
            memmove(pushed + at, pushed + at + 1, (--depth - at) * sizeof *pushed);
            return at;
        }
    return -1;
}

static int push(const Attributes *it) { return push_in(NULL, start(it)); }
static int push_text(const char *name) { return push_in(NULL, start_text(name)); }
static int push_wide(const wchar_t *name) { return push_in(NULL, start_wide(name)); }
static int pop(void) { return pop_in(NULL); }
static int domain_push(const void *domain, const Attributes *it) { return push_in(domain, start(it)); }
static uint64_t domain_start(const void *domain, const Attributes *it) { (void)domain; return start(it); }
static void domain_end(const void *domain, uint64_t id) { (void)domain; end(id); }
/* The handle of a string or a domain is a copy of its text. */
static char *copied(const char *name) { return strdup(name ? name : ""); }
static char *registered(const void *domain, const char *name) { (void)domain; return copied(name); }
static char *registered_wide(const void *domain, const wchar_t *name) { (void)domain; return narrowed(name); }

typedef void (*Function)(void);
typedef struct { size_t size; int (*functions_of)(int module, Function ***table, unsigned *count); } Callbacks;

static void install(const Callbacks *callbacks, int module, void *const *ours, unsigned our_count) {
    Function **table;
    unsigned count;
    if (callbacks->functions_of(module, &table, &count))
        for (unsigned i = 0; i < count && i < our_count; i++)
            if (ours[i] && table[i])
                *table[i] = (Function)ours[i];
}

/* A child owns no records yet, so this drops the ranges that its parent will write. */
static void start_child(void) {
    empty();
    give_lock();
}

static void survive_forks(void) { pthread_atfork(take_lock, give_lock, start_child); }

/* Each library that uses NVTX calls this once. The indices are NVTX's numbers for its functions. */
int InitializeInjectionNvtx2(const void *(*export_table)(uint32_t)) {
    static void *const core[] = {[4] = start, start_text, start_wide, end, push, push_text, push_wide, pop};
    static void *const with_domains[] = {[2] = domain_start, domain_end, domain_push, pop_in,
                                         [10] = registered, registered_wide, copied, narrowed};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const Callbacks *callbacks = export_table(CALLBACKS);
    if (!callbacks)
        return 0;
    pthread_once(&once, survive_forks);
    install(callbacks, CORE, core, sizeof core / sizeof *core);
    install(callbacks, CORE_WITH_DOMAINS, with_domains, sizeof with_domains / sizeof *with_domains);
    return 1;
}
