/* Linked into the daemon under AddressSanitizer, to shorten the search for leaks at the end of each
 * of its processes. That search reads every global variable for pointers. The daemon has about
 * 100 MB of them, and nearly all lie in pages that it never touched, which hold only zeros. So the
 * sanitizer is given the other pages instead. A page that was wrongly left out could cause a false
 * report, but could not hide a leak. */
#include <fcntl.h>
#include <link.h>
#include <sanitizer/lsan_interface.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "proto/base/util.h"

/* The sanitizer reads the process's whole map for each range, so they should be few. */
#define PAGES_PER_PIECE 256

/* In an entry of /proc/self/pagemap. */
#define PRESENT_OR_SWAPPED (UINT64_C(3) << 62)

static void add_root(uintptr_t start, uintptr_t end)
{
    if (start < end)
        __lsan_register_root_region((const void *)start, end - start);
}

static bool may_have_been_touched(int pagemap, uintptr_t start, uintptr_t end)
{
    uint64_t entries[PAGES_PER_PIECE + 1], first = start / getpagesize();
    size_t count = (end - 1) / getpagesize() - first + 1;
    ssize_t bytes = (ssize_t)(count * sizeof *entries);

    if (pread(pagemap, entries, bytes, (off_t)(first * sizeof *entries)) != bytes)
        return true;
    for (size_t i = 0; i < count; i++)
        if (entries[i] & PRESENT_OR_SWAPPED)
            return true;
    return false;
}

static void add_touched_pieces(int pagemap, uintptr_t start, uintptr_t end)
{
    for (uintptr_t piece = start, next; piece < end; piece = next) {
        next = min_u64(piece + (uintptr_t)PAGES_PER_PIECE * getpagesize(), end);
        if (!may_have_been_touched(pagemap, piece, next)) {
            add_root(start, piece);
            start = next;
        }
    }
    add_root(start, end);
}

/* The variables that start as zeros come last in a segment, after those that its file holds. The
 * search takes its extent from the program header, which nothing else needs by now. Its option
 * use_globals=0 would be no gain, since every library would then need a range too. */
static void narrow_segment(int pagemap, uintptr_t base, ElfW(Phdr) * segment)
{
    uintptr_t start = base + segment->p_vaddr,
              page = (uintptr_t)&segment->p_memsz / getpagesize() * getpagesize();

    /* The page may also hold code. */
    if (mprotect((void *)page, getpagesize(), PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return;
    add_touched_pieces(pagemap, start + segment->p_filesz / sizeof(void *) * sizeof(void *),
                       start + segment->p_memsz);
    segment->p_memsz = segment->p_filesz;
}

/* The first module is the program, and this stops after it. */
static int narrow_program(struct dl_phdr_info *program, size_t size, void *pagemap)
{
    (void)size;
    for (const ElfW(Phdr) *segment = program->dlpi_phdr;
         segment < program->dlpi_phdr + program->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            narrow_segment(*(int *)pagemap, program->dlpi_addr, (ElfW(Phdr) *)segment);
    return 1;
}

/* The search comes after the destructors. */
__attribute__((destructor)) static void narrow_search(void)
{
    int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);

    if (pagemap < 0)
        return;
    dl_iterate_phdr(narrow_program, &pagemap);
    close(pagemap);
}
