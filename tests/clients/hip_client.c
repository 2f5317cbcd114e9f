/* SPDX-License-Identifier: MIT */
/* A HIP program that does what its arguments say, such as "load=FILE" "launch=32,4" sync. */
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/gpu/hip.h"
#include "include/scratchcheck/collection.h"
#include "tests/clients/client.h"

#define CALL(function, ...) require(api.function(__VA_ARGS__) == HIP_OK, #function)

enum {
    STREAMS = 8,
    MAX_SUMS = 16,
    BLOCK = 64,
    /* As vector_add assumes: two and a half waves of 64. */
    TILE_WIDTH = 16,
    TILE_HEIGHT = 10,
};

struct sum {
    unsigned *values;
    size_t count;
};

static struct hip_functions api;
static hipModule_t module;
static hipStream_t streams[STREAMS];
static unsigned current_stream;
static struct sum sums[MAX_SUMS];
static size_t sum_count;

/* Takes the next of the comma-separated numbers, or 0. */
static unsigned long next_number(char **values)
{
    const char *value = strsep(values, ",");
    return value ? strtoul(value, NULL, 0) : 0;
}

static void load(char *path)
{
#define FIND(name, parameters) find_function(#name, (void *)&api.name);
    HIP_FUNCTIONS(FIND)
#undef FIND
    hipError_t (*load_module)(hipModule_t *, const char *) = NULL;
    find_function("hipModuleLoad", (void *)&load_module);
    require(load_module(&module, path) == HIP_OK, path);
}

static void use_stream(char *values)
{
    current_stream = (unsigned)next_number(&values) % STREAMS;
    if (!streams[current_stream])
        CALL(hipStreamCreateWithFlags, &streams[current_stream], HIP_STREAM_NON_BLOCKING);
}

static hipFunction_t find_kernel(const char *symbol)
{
    hipFunction_t function = NULL;
    CALL(hipModuleGetFunction, &function, module, symbol);
    return function;
}

/* KERNEL,GROUPS[,ARGUMENT[,TIMES]], where a number as the kernel means stencil<that>. */
static void launch(char *values)
{
    const char *name = strsep(&values, ",");
    char symbol[BLOCK];
    if (strspn(name, "0123456789"))
        snprintf(symbol, sizeof symbol, "_Z7stencilILj%sEEvj", name);
    else
        snprintf(symbol, sizeof symbol, "_Z%zu%sj", strlen(name), name);
    hipFunction_t function = find_kernel(symbol);
    const unsigned groups = (unsigned)next_number(&values);
    unsigned argument = (unsigned)next_number(&values);
    unsigned long times = next_number(&values);
    void *arguments[] = {&argument};
    for (times += !times; times; times--)
        CALL(hipModuleLaunchKernel, function, groups, 1, 1, BLOCK, 1, 1, 0, streams[current_stream],
             arguments, NULL);
}

static void synchronise(char *values)
{
    (void)values;
    for (size_t i = 0; i < STREAMS; i++) {
        if (streams[i] || i == 0)
            CALL(hipStreamSynchronize, streams[i]);
    }
}

/* WIDTH,HEIGHT: adds a vector of 0, 1, 2... to itself, and does not wait. */
static void add(char *values)
{
    unsigned width = (unsigned)next_number(&values);
    unsigned height = (unsigned)next_number(&values);
    require(sum_count < MAX_SUMS && width && height, "add");
    struct sum *sum = &sums[sum_count++];
    sum->count = (size_t)width * height;
    hipError_t (*allocate_shared)(void **, size_t, unsigned) = NULL;
    find_function("hipHostMalloc", (void *)&allocate_shared);
    require(allocate_shared((void **)&sum->values, 2 * sum->count * sizeof(unsigned), 0) == HIP_OK,
            "hipHostMalloc");

    unsigned *terms = sum->values + sum->count;
    for (unsigned i = 0; i < sum->count; i++)
        terms[i] = i;
    void *arguments[] = {(void *)&sum->values, (void *)&terms, (void *)&terms, &width, &height};
    CALL(hipModuleLaunchKernel, find_kernel("_Z10vector_addPjPKjS1_jj"),
         (width + TILE_WIDTH - 1) / TILE_WIDTH, (height + TILE_HEIGHT - 1) / TILE_HEIGHT, 1,
         TILE_WIDTH, TILE_HEIGHT, 1, 0, streams[current_stream], arguments, NULL);
}

static void check_sums(char *values)
{
    synchronise(values);
    for (size_t s = 0; s < sum_count; s++) {
        for (unsigned i = 0; i < sums[s].count; i++)
            require(sums[s].values[i] == 2 * i, "a sum is right");
    }
    printf("%zu sums are right\n", sum_count);
}

/* LEAVE: allocates all free memory but that many bytes. */
static void fill(char *values)
{
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    void *ballast = NULL;
    CALL(hipMemGetInfo, &free_bytes, &total_bytes);
    CALL(hipMalloc, &ballast, free_bytes - next_number(&values));
}

static void set_stack(char *values)
{
    CALL(hipDeviceSetLimit, HIP_LIMIT_STACK_SIZE, next_number(&values));
}

static void start_collection(char *counters)
{
    printf("start: %d\n", scratchcheck_collection_start(counters));
}

static void stop_collection(char *values)
{
    (void)values;
    printf("stop: %d\n", scratchcheck_collection_stop());
}

/* Both go on with the rest of the arguments, the child first. With "exit" the child ends at once.
 */
static void split(char *values)
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0 && values)
        exit(EXIT_SUCCESS);
    int status = 0;
    require(child == 0 || (waitpid(child, &status, 0) == child && status == 0), "the child");
}

static void end(char *values)
{
    exit((int)next_number(&values));
}

static const struct {
    const char *name;
    void (*run)(char *values);
} actions[] = {
    {"load", load},
    {"stream", use_stream},
    {"launch", launch},
    {"sync", synchronise},
    {"add", add},
    {"check", check_sums},
    {"fill", fill},
    {"stack", set_stack},
    {"start", start_collection},
    {"stop", stop_collection},
    {"fork", split},
    {"exit", end},
    {NULL, NULL},
};

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char *values = argv[i];
        const char *name = strsep(&values, "=");
        size_t action = 0;
        while (actions[action].name && strcmp(actions[action].name, name) != 0)
            action++;
        require(actions[action].name != NULL, name);
        actions[action].run(values);
    }
    return EXIT_SUCCESS;
}
