// A module is a real AMD code object, which must be for the right chip and hold the kernel that is
// asked for. What runs is the same source, compiled for the CPU.
#include <algorithm>
#include <cstring>
#include <elf.h>
#include <string>
#include <unistd.h>

#include "kernels/common/inspect.h"
#include "kernels/portable/catalogue.h"
#include "kernels/portable/line_copies.h"
#include "tests/hipsim/hipsim.h"

#define DECLARE_SINGLE(name, args_type) KERNEL(portable_##name, PORTABLE_THREADS, args_type);
#define DECLARE_MATMUL(m, n) DECLARE_SINGLE(matmul_##m##x##n, matmul_args)
PORTABLE_SINGLE_KERNEL_LIST(DECLARE_SINGLE)
PORTABLE_TILE_LIST(DECLARE_MATMUL)

namespace
{

constexpr useconds_t SLOWED_US = 30000;

struct Function {
    const char *name;
    std::function<void()> (*bind)(const void *args); // copies the arguments, as a launch does
    size_t arg_bytes;
};

template <typename Args, void (*kernel)(const Args &)> std::function<void()> bind(const void *args)
{
    return [copy = *static_cast<const Args *>(args)] { kernel(copy); };
}

#define AS_SINGLE(name, args_type) \
    {"portable_" #name, bind<args_type, portable_##name>, sizeof(args_type)},
#define AS_MATMUL(m, n) AS_SINGLE(matmul_##m##x##n, matmul_args)
const Function functions[] = {PORTABLE_SINGLE_KERNEL_LIST(AS_SINGLE) PORTABLE_TILE_LIST(AS_MATMUL)};

bool mentions(const Elf64_Ehdr *image, const std::string &text)
{
    return memmem(image, image->e_shoff, text.data(), text.size()) != nullptr;
}

// A launch with all zeros only warms the kernel, and is spared.
const char *name_for_trouble(const Function *function, const void *args)
{
    const char *bytes = static_cast<const char *>(args);

    return std::any_of(bytes, bytes + function->arg_bytes, [](char byte) { return byte != 0; })
               ? function->name
               : "nothing";
}

bool is_told(const char *trouble, const char *name)
{
    return control_exists((std::string(trouble) + name).c_str());
}

void run_kernel(const char *name, uint32_t blocks, uint32_t threads,
                const std::function<void()> &kernel)
{
    while (control_exists("hold") || is_told("hold_", name))
        usleep(1000);
    if (is_told("slow_", name))
        usleep(SLOWED_US);
    if (control_take("fault") || is_told("fault_", name))
        raise_fault();
    else if (!is_told("skip_", name))
        run_grid(blocks, threads, kernel);
}

} // namespace

HIP_API HipError hipModuleLoadData(const Elf64_Ehdr **module, const Elf64_Ehdr *image)
{
    if (control_take(__func__) || memcmp(image->e_ident, ELFMAG, SELFMAG) != 0 ||
        image->e_machine != EM_AMDGPU ||
        !mentions(image, std::string("amdhsa--") + simulated_architecture()))
        return hipErrorInvalidImage;
    *module = image;
    return hipSuccess;
}

HIP_API HipError hipModuleGetFunction(const Function **function, const Elf64_Ehdr *module,
                                      const char *name)
{
    for (const Function &candidate : functions) {
        if (strcmp(candidate.name, name) == 0 && mentions(module, std::string(name) + ".kd")) {
            *function = &candidate;
            return hipSuccess;
        }
    }
    return hipErrorNotFound;
}

HIP_API HipError hipModuleLaunchKernel(const Function *function, unsigned grid_x, unsigned grid_y,
                                       unsigned grid_z, unsigned block_x, unsigned block_y,
                                       unsigned block_z, unsigned shared_bytes, Stream *stream,
                                       void **params, void **extra)
{
    if (control_take(__func__) || grid_x == 0 || uint64_t{grid_x} * block_x > UINT32_MAX ||
        block_x != PORTABLE_THREADS || grid_y * grid_z * block_y * block_z != 1 || shared_bytes ||
        !params || extra)
        return hipErrorInvalidValue;
    return stream_enqueue(stream, [=, name = name_for_trouble(function, params[0]),
                                   kernel = function->bind(params[0])] {
        run_kernel(name, grid_x, block_x, kernel);
    });
}
