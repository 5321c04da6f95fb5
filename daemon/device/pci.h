/* A PCI device's files in sysfs, which a container may hide. */
#ifndef DAEMON_PCI_H
#define DAEMON_PCI_H

#include <stdbool.h>
#include <stdio.h>

/* Reads the file's first line. */
static inline bool read_pci_file(const char *pci_address, const char *name, char *line, int size)
{
    char path[96];

    snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/%s", pci_address, name);

    FILE *file = fopen(path, "re");
    bool is_read = file && fgets(line, size, file);
    if (file)
        fclose(file);
    return is_read;
}

#endif
