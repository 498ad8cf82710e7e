/* How the program starts the Python package's modules. */
#pragma once

/* The start of a command that runs `module`, such as "paddock.policies.serve", from the package
 * that is installed with the program. The interpreter is $PADDOCK_PYTHON, or else python3. Free it
 * with g_strfreev. */
char **pd_python_command(const char *module);
