/* Kills a daemon at the moment that a page is first touched, and then lets the access go on. */
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED int tripwire_arm(void *address, int only_writes, pid_t worker);
EXPORTED int tripwire_has_tripped(void);

static char *page;
static size_t page_bytes;
static int victim;
static atomic_bool has_tripped;

static void trip(int number, siginfo_t *fault, void *context)
{
    (void)context;
    if ((size_t)((char *)fault->si_addr - page) >= page_bytes) {
        signal(number, SIG_DFL);
        return;
    }
    syscall(SYS_pidfd_send_signal, victim, SIGKILL, NULL, 0);
    poll(&(struct pollfd){victim, POLLIN}, 1, -1);
    has_tripped = true;
    mprotect(page, page_bytes, PROT_READ | PROT_WRITE);
}

int tripwire_arm(void *address, int only_writes, pid_t worker)
{
    struct sigaction action = {.sa_sigaction = trip, .sa_flags = SA_SIGINFO};

    page_bytes = (size_t)getpagesize();
    page = (char *)address - (uintptr_t)address % page_bytes;
    victim = (int)syscall(SYS_pidfd_open, worker, 0);
    return victim >= 0 && sigaction(SIGSEGV, &action, NULL) == 0 &&
           mprotect(page, page_bytes, only_writes ? PROT_READ : PROT_NONE) == 0;
}

int tripwire_has_tripped(void)
{
    return has_tripped;
}
