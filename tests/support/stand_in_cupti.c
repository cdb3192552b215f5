/* Takes CUPTI's place. It hands over the records that `add` was given, which have one size here. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { RECORD = 256 };
static void (*give)(uint8_t **, size_t *, size_t *), (*take)(void *, uint32_t, uint8_t *, size_t, size_t);
static uint8_t waiting[64 * RECORD];
static size_t used;

void add(const void *record) { memcpy(waiting + used, record, RECORD), used += RECORD; }
int cuptiSetThreadIdType(int type) { return 0; }
int cuptiActivityRegisterCallbacks(void *first, void *second) { return give = first, take = second, 0; }
int cuptiActivityEnable(int kind) { return getenv("CUPTI_FAILS") != NULL; }
int cuptiGetResultString(int error, const char **text) { return *text = "CUPTI_ERROR_NOT_SUPPORTED", 0; }
int cuptiActivityGetNumDroppedRecords(void *context, uint32_t stream, size_t *count) { return *count = 0; }

int cuptiGetCallbackName(int domain, uint32_t id, const char **name) {
    *name = domain != 2 ? NULL : id == 211 ? "cudaLaunchKernel_v7000" : id == 17 ? "cudaGetDevice_v3020" : NULL;
    return !*name;
}

int cuptiActivityGetNextRecord(uint8_t *buffer, size_t size, uint8_t **record) {
    *record = *record ? *record + RECORD : buffer;
    return *record >= buffer + size;
}

/* Only the forced flush at the exit delivers, so the test also shows that there is one. */
int cuptiActivityFlushAll(int is_forced) {
    uint8_t *buffer;
    size_t size, most;
    if (is_forced) {
        give(&buffer, &size, &most);
        take(NULL, 0, memcpy(buffer, waiting, used), size, used);
    }
    return 0;
}
