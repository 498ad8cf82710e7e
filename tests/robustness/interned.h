/* Included first in every C file of a build with LeakSanitizer. GLib drops its table of interned
 * strings each time that it outgrows it. It has no frame pointers, so a suppression of that leak
 * would have to hide all that come from g_malloc. */
#pragma once

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void __lsan_disable(void);
void __lsan_enable(void);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *g_intern_string(const char *text);

static inline const char *intern_unwatched(const char *text)
{
    __lsan_disable();
    const char *interned = g_intern_string(text);
    __lsan_enable();
    return interned;
}

#define g_intern_string(text) intern_unwatched(text)

/* The first table is made while the libraries load. A program can act earlier; a module cannot. */
#ifdef __PIE__
__attribute__((section(".preinit_array"), used)) static void (*unwatch)(void) = __lsan_disable;

__attribute__((constructor)) static void watch(void)
{
    __lsan_enable();
}
#endif
