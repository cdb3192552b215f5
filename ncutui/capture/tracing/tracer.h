/* The tracer is the library that CUDA and NVTX load into a surveyed program.
 *
 * It writes what happens as files of tab-separated lines, into the folder NCUTUI_RECORDS.
 * records.py has the columns.
 */
#define _GNU_SOURCE
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)

typedef struct {
    char kind;
    uint64_t start, end;
    uint32_t id, device, lane;
    uint64_t size;
    const char *name;
    uint32_t registers, grid[3], block[3];
} Line;

/* The process that has started CUDA, or 0. A child that it forks can use no GPU, and is silent. */
extern pid_t owner;

uint64_t now(void);
void write_line(FILE *file, Line line);
void write_file(const char *lines, size_t size);
void write_ranges(void);

#pragma GCC visibility pop
