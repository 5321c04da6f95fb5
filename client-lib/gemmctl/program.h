/* Runs another program as if it had been started in gemmctl's place. */
#ifndef GEMMCTL_PROGRAM_H
#define GEMMCTL_PROGRAM_H

/* Passes on the signals that gemmctl is sent, and returns the status that waitpid() gives. A
 * program that cannot start exits with 127 or 126, as in a shell. */
int program_run(char **argv);

/* Ends gemmctl in the way that the program ended. */
__attribute__((noreturn)) void program_end_alike(int status);

#endif
