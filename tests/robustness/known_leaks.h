/* Included first in every C file of a build with LeakSanitizer, to exempt two leaks inside
 * libraries. Those have no frame pointers, so a suppression would hide our own leaks as well. */
#pragma once

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void __lsan_disable(void);
void __lsan_enable(void);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#define UNWATCHED(function, Argument)                                                              \
    const char *function(Argument argument);                                                       \
    static inline const char *unwatched_##function(Argument argument)                              \
    {                                                                                              \
        __lsan_disable();                                                                          \
        const char *text = function(argument);                                                     \
        __lsan_enable();                                                                           \
        return text;                                                                               \
    }

/* libfyaml 0.7 drops the list of a scalar's pieces, if it has many escapes. */
struct fy_token;
UNWATCHED(fy_token_get_text0, struct fy_token *)
#define fy_token_get_text0(token) unwatched_fy_token_get_text0(token)

/* GLib drops its table of interned strings each time that it outgrows it. */
UNWATCHED(g_intern_string, const char *)
#define g_intern_string(text) unwatched_g_intern_string(text)

#undef UNWATCHED

/* The first table is made while the libraries load. A program can act earlier; a module cannot. */
#ifdef __PIE__
__attribute__((section(".preinit_array"), used)) static void (*unwatch)(void) = __lsan_disable;

__attribute__((constructor)) static void watch(void)
{
    __lsan_enable();
}
#endif
