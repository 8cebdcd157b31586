#include "core/base/gram.h"

#include <string.h>

#include "core/base/host.h"
#include "core/base/vector.h"

/* A tile of the matrix is summed in registers. It has this many columns. */
#define WIDTH 4

/* The rows for so many columns stay in the second cache while all others pass them. */
#define BAND 96

typedef double Sums __attribute__((vector_size(WIDTH * sizeof(double))));

IRT_INLINE void
add_sums(double *matrix, double scale, const IrtGramRows *rows, size_t i, size_t j,
		 const Sums *sums)
{
	const size_t n = (size_t) rows->n;
	double *out = matrix + i * n + j;
	Sums units = {1, 1, 1, 1}, total;

	if (i >= n)
		return;
	if (rows->units)
		scale *= rows->units[i];
	if (j + WIDTH > i + 1)
	{
		for (size_t c = 0; j + c <= i; c++)
			out[c] += (*sums)[c] * scale * (rows->units ? rows->units[j + c] : 1);
		return;
	}
	if (rows->units)
		memcpy(&units, rows->units + j, sizeof units);
	memcpy(&total, out, sizeof total);
	total += *sums * scale * units;
	memcpy(out, &total, sizeof total);
}

/* Compilers keep only the processor's own vectors in registers, so each size has its own code. */
#define UNROLLED _Pragma("GCC unroll 24")
#define DEFINE_GRAM(name, Value, BYTES, HEIGHT)                                                    \
	static void name(double *matrix, double scale, const IrtGramRows *rows, size_t i,              \
					 size_t first, size_t end)                                                     \
	{                                                                                              \
		typedef Value Vector __attribute__((vector_size(BYTES), may_alias));                       \
		typedef Value Part __attribute__((vector_size(IRT_MIN(BYTES, WIDTH * sizeof(Value)))));    \
		const size_t stride = rows->stride / (BYTES), length = rows->length / (BYTES);             \
		const Vector *left = (const Vector *) rows->values + i * stride;                           \
                                                                                                   \
		for (size_t j = first; j < end; j += WIDTH)                                                \
		{                                                                                          \
			const Vector *right = (const Vector *) rows->others + j * stride;                      \
			Vector tile[HEIGHT][WIDTH];                                                            \
                                                                                                   \
			UNROLLED for (int k = 0; k < (HEIGHT) *WIDTH; k++) tile[k / WIDTH][k % WIDTH] =        \
				(Vector){0};                                                                       \
			for (size_t t = 0; t < length; t++)                                                    \
				UNROLLED for (int c = 0; c < WIDTH; c++)                                           \
					UNROLLED for (int r = 0; r < (HEIGHT); r++) tile[r][c] +=                      \
					left[r * stride + t] * right[c * stride + t];                                  \
			UNROLLED for (int r = 0; r < (HEIGHT); r++)                                            \
			{                                                                                      \
				Part parts[WIDTH];                                                                 \
				Sums sums = {0};                                                                   \
                                                                                                   \
				UNROLLED for (int c = 0; c < WIDTH; c++)                                           \
				{                                                                                  \
					const union                                                                    \
					{                                                                              \
						Vector whole;                                                              \
						Part parts[(BYTES) / sizeof(Part)];                                        \
					} split = {tile[r][c]};                                                        \
                                                                                                   \
					parts[c] = split.parts[0];                                                     \
					UNROLLED for (size_t p = 1; p < (BYTES) / sizeof(Part); p++) parts[c] +=       \
						split.parts[p];                                                            \
				}                                                                                  \
				UNROLLED for (size_t p = 0; p < sizeof(Part) / sizeof(Value); p++) sums +=         \
					(Sums){parts[0][p], parts[1][p], parts[2][p], parts[3][p]};                    \
				add_sums(matrix, scale, rows, i + r, j, &sums);                                    \
			}                                                                                      \
		}                                                                                          \
	}

typedef struct Kernel
{
	size_t height;
	void (*by_precision[2])(double *, double, const IrtGramRows *, size_t, size_t, size_t);
} Kernel;

DEFINE_GRAM(doubles_in_16, double, 16, 3)
DEFINE_GRAM(floats_in_16, float, 16, 3)
#ifdef __x86_64__
__attribute__((target("avx2,fma"))) DEFINE_GRAM(doubles_in_32, double, 32, 3)
	__attribute__((target("avx2,fma"))) DEFINE_GRAM(floats_in_32, float, 32, 3)
		__attribute__((target("avx512f,avx512vl,fma"))) DEFINE_GRAM(doubles_in_64, double, 64, 6)
			__attribute__((target("avx512f,avx512vl,fma"))) DEFINE_GRAM(floats_in_64, float, 64, 6)
#endif

				static Kernel choose_kernel(void)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx512vl"))
		return (Kernel){6, {doubles_in_64, floats_in_64}};
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
		return (Kernel){3, {doubles_in_32, floats_in_32}};
#endif
	return (Kernel){3, {doubles_in_16, floats_in_16}};
}

void
irt_add_gram(double *matrix, double scale, const IrtGramRows *rows)
{
	const Kernel kernel = choose_kernel();
	const size_t n = (size_t) rows->n;

	for (size_t first = 0; first < n; first += BAND)
		for (size_t i = first; i < n; i += kernel.height)
			kernel.by_precision[rows->single](matrix, scale, rows, i, first,
											  IRT_MIN(IRT_MIN(first + BAND, i + kernel.height), n));
}
