/* Dynamic time warping of one call against many candidates, a candidate to each SIMD lane.

   best[i][j] is the cheapest alignment that ends by pairing the call's note i with the candidate's note j. A gap never
   follows a gap, so the pair before it is (i-1, j-1), (i-2, j-1) or (i-1, j-2). That leaves a third of the table
   within reach, and no cell depends on another in its own column. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dtw.h"

#ifdef __x86_64__
#define LANES 16
#else
#define LANES 4
#endif
#define SMALL_SPACE 512 /* In Floats. A call of up to 80 notes is measured on the stack. */
#define INLINE static inline __attribute__((always_inline))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* The compiler makes vector instructions of such a loop, as wide as the processor has them. */
#define EACH_LANE _Pragma("omp simd") for (int lane = 0; lane < LANES; lane++)

typedef float Floats[LANES];
typedef int Ints[LANES];

/* One note of each of a block's phrases. */
typedef struct {
    Floats pitch, log_duration, pitch_class, squared_step;
} Column;

typedef struct {
    Ints lengths, rows; /* Lengths ascend. A last block that is not full repeats its last phrase. */
    Column *columns;
} Block;

struct Pool {
    int count, block_count;
    Column *columns;
    Block blocks[];
};

typedef struct {
    const float *pitch, *log_duration, *pitch_class, *attraction;
    long length;
} Call;

/* Floats that are not negative are in the same order as their bits, and a minimum of integers is the quicker. */
INLINE float least(float a, float b) {
    typedef union { float value; int bits; } Bits;
    return (Bits){.bits = MIN((Bits){a}.bits, (Bits){b}.bits)}.value;
}

INLINE float class_of(float pitch) {
    /* A hundred octaves up, so that truncation rounds down even if a mutation has strayed below pitch 0. */
    return pitch + 1200 - 12 * (float)(int)((pitch + 1200.5f) * (1.0f / 12));
}

INLINE float stability_of(float pitch_class, int stabilities) {
    return ((stabilities >> (2 * (int)pitch_class)) & 3) + 1;
}

/* Infinite for a repeated note, which has no attraction. A first note counts as repeated. */
INLINE float squared_step(float from, float to) { return from == to ? INFINITY : (to - from) * (to - from); }

/* Lerdahl's melodic attraction: (s2 / s1) / semitones squared. */
INLINE float attraction(float squared_step, float from_stability, float to_stability) {
    return to_stability / (from_stability * squared_step);
}

/* A pass of its own, so that the table's loop never waits for a division. */
INLINE void find_attractions(const Column *columns, long count, int stabilities, Floats *attractions) {
    Floats last_stability;
    EACH_LANE last_stability[lane] = 1;
    for (long j = 0; j < count; j++) EACH_LANE {
        const float stability = stability_of(columns[j].pitch_class[lane], stabilities);
        attractions[j][lane] = attraction(columns[j].squared_step[lane], last_stability[lane], stability);
        last_stability[lane] = stability;
    }
}

/* `space` has room for four floats a note. */
INLINE Call describe_call(const char *notes, long n, int stabilities, float *space) {
    float *pitch = memcpy(space, notes, 2 * n * sizeof(float)), *pitch_class = space + 2 * n, *pull = space + 3 * n;
    float last_stability = 1;
    for (long i = 0; i < n; i++) {
        const float stability = stability_of(pitch_class[i] = class_of(pitch[i]), stabilities);
        pull[i] = attraction(squared_step(pitch[MAX(i - 1, 0)], pitch[i]), last_stability, stability);
        last_stability = stability;
    }
    return (Call){pitch, space + n, pitch_class, pull, n};
}

/* Finds the distances of a block's phrases of `shortest` to `longest` notes. `table` has room for three columns. */
INLINE void warp(const Block *block, Floats *attractions, long shortest, long longest, Call call, Costs costs,
                 Floats *restrict table, float *restrict distances) {
    const long n = call.length, height = n + 2;
    for (long i = 0; i < 3 * height; i++) EACH_LANE table[i][lane] = INFINITY;
    Floats *best = table + 1, *last = best + height, *older = last + height; /* Each from row -1. */
    EACH_LANE best[0][lane] = distances[lane] = 0;

    for (long j = 1; j <= longest; j++) {
        Floats *spare = older;
        older = last, last = best, best = spare;
        const Column *note = &block->columns[j - 1];

        /* Only these rows can be reached from the start and can reach an end. */
        const long low = MAX((j + 1) >> 1, n - 1 - 2 * (longest - j));
        const long high = MIN(2 * j, n - (MAX(shortest - j, 0) >> 1));
        EACH_LANE best[low - 2][lane] = best[low - 1][lane] = INFINITY;
        for (long i = low; i <= high; i++) EACH_LANE {
            const float around = fabsf(note->pitch_class[lane] - call.pitch_class[i - 1]);
            float cost = costs.pitch * fabsf(note->pitch[lane] - call.pitch[i - 1]);
            cost += costs.duration * fabsf(note->log_duration[lane] - call.log_duration[i - 1]);
            cost += costs.attraction * fabsf(attractions[j - 1][lane] - call.attraction[i - 1]);
            cost += costs.pitch_class * least(around, 12 - around);
            const float gap = least(last[i - 2][lane] + costs.deletion, older[i - 1][lane] + costs.insertion);
            best[i][lane] = cost + least(last[i - 1][lane], gap);
        }
        if (j >= shortest) EACH_LANE {
            const float gap = least(best[n - 1][lane] + costs.deletion, last[n][lane] + costs.insertion);
            const float end = least(best[n][lane], gap), before = distances[lane];
            distances[lane] = block->lengths[lane] == (int)j ? end : before;
        }
    }
}

INLINE int measure(const Pool *pool, const char *notes, long n, int stabilities, const Costs *costs,
                   double *distances) {
    /* Three columns of the table, the longest candidate's attractions, and the call's four features. */
    const long table_size = 3 * (n + 2), size = table_size + 2 * n + 4 * n / LANES + 1;
    _Alignas(sizeof(Floats)) Floats small[SMALL_SPACE], found;
    Floats *table = size <= SMALL_SPACE ? small : aligned_alloc(sizeof(Floats), size * sizeof(Floats));
    if (!table) return 0;
    Floats *attractions = table + table_size;
    const Call call = describe_call(notes, n, stabilities, (float *)(attractions + 2 * n));

    for (int k = 0; k < pool->count; k++) distances[k] = INFINITY;
    for (const Block *block = pool->blocks; block < pool->blocks + pool->block_count; block++) {
        int first = 0, final = LANES - 1;
        if (block->lengths[first] > 2 * n) break;
        if (2 * block->lengths[final] < n) continue;
        while (2 * block->lengths[first] < n) first++;
        while (block->lengths[final] > 2 * n) final--;
        if (first > final) continue;
        find_attractions(block->columns, block->lengths[final], stabilities, attractions);
        warp(block, attractions, block->lengths[first], block->lengths[final], call, *costs, table, found);
        for (int lane = first; lane <= final; lane++) distances[block->rows[lane]] = found[lane];
    }
    if (table != small) free(table);
    return 1;
}

/* The same source again for wider vectors, chosen at run time so that one build runs on any x86-64. */
#ifdef __x86_64__
#define MEASURE_WITH(name, features)                                                                     \
    __attribute__((target(features))) static int name(const Pool *pool, const char *notes, long n,       \
                                                      int stabilities, const Costs *costs, double *out) { \
        return measure(pool, notes, n, stabilities, costs, out);                                         \
    }
MEASURE_WITH(measure_avx2, "avx2,fma")
MEASURE_WITH(measure_avx512, "avx512f,avx512dq,fma")

static int has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
static int has_avx512(void) { return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"); }
#endif

int pool_distances(const Pool *pool, const char *notes, int length, int stabilities, const Costs *costs,
                   double *distances) {
#ifdef __x86_64__
    if (has_avx512()) return measure_avx512(pool, notes, length, stabilities, costs, distances);
    if (has_avx2()) return measure_avx2(pool, notes, length, stabilities, costs, distances);
#endif
    return measure(pool, notes, length, stabilities, costs, distances);
}

const char *instruction_set(void) {
#if defined(__x86_64__)
    return has_avx512() ? "AVX-512" : has_avx2() ? "AVX2" : "SSE2";
#elif defined(__ARM_NEON)
    return "NEON";
#else
    return "portable";
#endif
}

/* Deals the rows into the blocks' lanes in order of length, by a counting sort. */
static int sort_rows(Pool *pool, const int *lengths) {
    int longest = 0;
    for (int k = 0; k < pool->count; k++) longest = MAX(longest, lengths[k]);
    unsigned *places = calloc(longest + 2, sizeof *places);
    if (!places) return 0;
    for (int k = 0; k < pool->count; k++) places[lengths[k] + 1]++;
    for (int length = 1; length <= longest; length++) places[length] += places[length - 1];
    for (int k = 0; k < pool->count; k++) {
        unsigned place = places[lengths[k]]++;
        pool->blocks[place / LANES].rows[place % LANES] = k;
    }
    free(places);
    Block *last = &pool->blocks[pool->block_count - 1];
    for (int lane = (pool->count - 1) % LANES + 1; lane < LANES; lane++) last->rows[lane] = last->rows[lane - 1];
    return 1;
}

Pool *pool_new(const int *pitches, const float *log_durations, const int *starts, const int *lengths, int count) {
    const int block_count = (count + LANES - 1) / LANES;
    Pool *pool = calloc(1, sizeof(Pool) + block_count * sizeof(Block));
    if (!pool) return NULL;
    pool->count = count, pool->block_count = block_count;
    if (sort_rows(pool, lengths)) {
        size_t width = 0;
        for (int b = 0; b < block_count; b++) width += lengths[pool->blocks[b].rows[LANES - 1]];
        pool->columns = aligned_alloc(sizeof(Floats), width * sizeof(Column));
    }
    if (!pool->columns) return free(pool), NULL;

    Column *columns = pool->columns;
    for (Block *block = pool->blocks; block < pool->blocks + block_count; block++) {
        const int width = lengths[block->rows[LANES - 1]];
        for (int j = 0; j < width; j++) EACH_LANE columns[j].pitch[lane] = columns[j].log_duration[lane] = 0;
        for (int lane = 0; lane < LANES; lane++) {
            const int row = block->rows[lane], start = starts[row], length = lengths[row];
            block->lengths[lane] = length;
            for (int j = 0; j < length; j++) {
                columns[j].pitch[lane] = pitches[start + j];
                columns[j].log_duration[lane] = log_durations[start + j];
            }
        }
        for (int j = 0; j < width; j++) EACH_LANE {
            columns[j].pitch_class[lane] = class_of(columns[j].pitch[lane]);
            columns[j].squared_step[lane] = squared_step(columns[MAX(j - 1, 0)].pitch[lane], columns[j].pitch[lane]);
        }
        block->columns = columns;
        columns += width;
    }
    return pool;
}

void pool_free(Pool *pool) {
    free(pool->columns);
    free(pool);
}
