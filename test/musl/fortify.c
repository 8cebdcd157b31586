/* Debian's OpenBLAS calls these checked forms of glibc's for its messages, and musl has none. */
#include <stdarg.h>
#include <stdio.h>

#define PRINT(call)                                                                                \
	va_list arguments;                                                                             \
	va_start(arguments, format);                                                                   \
	const int length = call;                                                                       \
	va_end(arguments);                                                                             \
	return length

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int
__printf_chk(int flag, const char *format, ...)
{
	PRINT(vprintf(format, arguments));
}

int
__sprintf_chk(char *text, int flag, size_t room, const char *format, ...)
{
	PRINT(vsnprintf(text, room, format, arguments));
}

int
__snprintf_chk(char *text, size_t size, int flag, size_t room, const char *format, ...)
{
	PRINT(vsnprintf(text, size, format, arguments));
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
