#include "daemon/supervisor/workers/gpu_nodes.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "daemon/supervisor/config/selector.h"
#include "proto/protocol.h"

#define NVIDIA_FOLDER "/proc/driver/nvidia"
#define NVIDIA_CONTROL_MINOR 255
#define KFD_TOPOLOGY "/sys/class/kfd/kfd/topology/nodes"
#define OTHERS_READ_WRITE (S_IROTH | S_IWOTH)

/* A PCI address without its function, which an AMD GPU's partitions number in ways of their own. */
#define PCI_SLOT_OF(address) ((address) >> 8)

struct gpu_nodes gpu_nodes;

/* The number on the line of a driver's file that starts with the label, or -1. */
static long read_labelled_number(const char *path, const char *label)
{
    FILE *file = fopen(path, "re");
    char line[256];
    long number = -1;

    while (file && number < 0 && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0)
            number = strtol(line + strlen(label), NULL, 10);
    if (file)
        fclose(file);
    return number;
}

static bool add_node(struct node_set *set, const char *path)
{
    struct stat file;
    unsigned index = 0;

    if (stat(path, &file) != 0 || !S_ISCHR(file.st_mode))
        return false;
    while (index < gpu_nodes.count && strcmp(gpu_nodes.nodes[index].path, path) != 0)
        index++;
    if (index == gpu_nodes.count) {
        COPY_TEXT(gpu_nodes.nodes[index].path, path);
        gpu_nodes.nodes[gpu_nodes.count++].number = file.st_rdev;
    }
    set->indices[set->count++] = index;
    return true;
}

/* The first path that matches goes into `first`. */
static size_t count_matches(const char *pattern, char first[PATH_MAX])
{
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;

    copy_text(first, PATH_MAX, count ? found.gl_pathv[0] : "");
    globfree(&found);
    return count;
}

/* Sandboxes such as gVisor hide the driver's files, but a lone node can only be the lone GPU's. */
static long nvidia_minor(const struct gpu_list *list, const Gemmd__Device *device)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, NVIDIA_FOLDER "/gpus/%s/information", device->pci_address);

    long minor = read_labelled_number(path, "Device Minor:");
    if (minor < 0 && list->runtime == RUNTIME_CUDA && list->count == 1 &&
        count_matches(NVIDIA_NODE_PREFIX "[0-9]*", path) == 1)
        return strtol(path + strlen(NVIDIA_NODE_PREFIX), NULL, 10);
    return minor;
}

static bool is_mig_instance(const Gemmd__Device *device, long minor)
{
    char pattern[96], path[PATH_MAX];

    snprintf(pattern, sizeof pattern, NVIDIA_FOLDER "/capabilities/gpu%ld/mig/gi*", minor);
    return strstr(device->model, " MIG ") || count_matches(pattern, path) > 0;
}

static bool add_nvidia_node(const struct gpu_list *list, size_t ordinal, struct node_set *set)
{
    long minor = nvidia_minor(list, list->devices[ordinal]);
    char path[64];

    if (minor < 0 || minor == NVIDIA_CONTROL_MINOR)
        return false;
    if (is_mig_instance(list->devices[ordinal], minor)) {
        set->why_none = "it is a MIG instance, and the whole GPU's node proves no right to one";
        return true;
    }
    snprintf(path, sizeof path, NVIDIA_NODE_PREFIX "%ld", minor);
    return add_node(set, path);
}

static uint64_t pci_slot_of(const Gemmd__Device *device)
{
    struct selector selector;

    return selector_parse(device->pci_address, &selector) ? PCI_SLOT_OF(selector.address)
                                                          : UINT64_MAX;
}

/* The minors of the render nodes in a PCI slot, in the order in which HIP lists their GPUs. */
static size_t list_render_minors(uint64_t pci_slot, long minors[MAX_GPUS])
{
    char path[PATH_MAX];
    size_t count = 0, node_count = count_matches(KFD_TOPOLOGY "/[0-9]*", path);

    for (size_t node = 0; node < node_count && count < MAX_GPUS; node++) {
        snprintf(path, sizeof path, KFD_TOPOLOGY "/%zu/properties", node);

        long minor = read_labelled_number(path, "drm_render_minor ");
        uint64_t domain = (uint64_t)read_labelled_number(path, "domain ");
        uint64_t location = (uint64_t)read_labelled_number(path, "location_id ");
        /* The location is the bus, then five bits of the device and three of the function. */
        if (minor > 0 && pci_slot == (domain << 16 | (location & 0xff00) | (location & 0xff) >> 3))
            minors[count++] = minor;
    }
    return count;
}

/* Partitions share a PCI slot, so they can be told apart only by their order, if all are listed. */
static long render_minor(const struct gpu_list *list, size_t ordinal)
{
    uint64_t pci_slot = pci_slot_of(list->devices[ordinal]);
    long minors[MAX_GPUS];
    size_t count = list_render_minors(pci_slot, minors), before = 0, listed = 0;

    for (size_t i = 0; i < list->count; i++) {
        listed += pci_slot_of(list->devices[i]) == pci_slot;
        before += pci_slot_of(list->devices[i]) == pci_slot && i < ordinal;
    }
    bool is_told_apart = count == listed && (count == 1 || list->is_complete);
    return is_told_apart && before < count ? minors[before] : -1;
}

/* Opening /dev/kfd ties a process to every GPU for life, so it is asked for only where it may shut
 * out somebody whom the render node lets in. */
static bool kfd_is_stricter_than(const char *render_path)
{
    struct stat kfd, render;

    if (stat(KFD_NODE, &kfd) != 0 || stat(render_path, &render) != 0 ||
        (kfd.st_mode & OTHERS_READ_WRITE) == OTHERS_READ_WRITE)
        return false;
    return kfd.st_gid != render.st_gid || (render.st_mode & ~kfd.st_mode & 0066);
}

static bool add_amd_nodes(const struct gpu_list *list, size_t ordinal, struct node_set *set)
{
    long minor = render_minor(list, ordinal);
    char path[64];

    snprintf(path, sizeof path, RENDER_NODE_PREFIX "%ld", minor);
    if (minor < 0 || !add_node(set, path))
        return false;
    if (kfd_is_stricter_than(path))
        add_node(set, KFD_NODE);
    return true;
}

/* The drivers' files go by the PCI address. Under WSL there are none, and one node for all GPUs. */
struct node_set gpu_nodes_find(const struct gpu_list *list, size_t ordinal)
{
    struct node_set set = {.why_none = "the daemon cannot tell which device node is its own"};

    if (!add_nvidia_node(list, ordinal, &set) && !add_amd_nodes(list, ordinal, &set))
        add_node(&set, WSL_NODE);
    return set;
}
