#include "daemon/supervisor/config/selector.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define UUID_DIGITS 32
#define MAX_INDEX_DIGITS 4

static bool parse_index(const char *text, int *index)
{
    size_t length = strspn(text, "0123456789");

    *index = (int)strtol(text, NULL, 10);
    return length > 0 && length <= MAX_INDEX_DIGITS && !text[length];
}

/* With the prefix that nvidia-smi prints, the first digits of a UUID are enough. */
static bool parse_uuid(const char *text, char digits[UUID_DIGITS + 1])
{
    bool has_prefix = strncasecmp(text, "GPU-", 4) == 0 || strncasecmp(text, "MIG-", 4) == 0;
    size_t count = 0;

    for (text += has_prefix ? 4 : 0; *text; text++) {
        if (*text == '-')
            continue;
        if (!isxdigit((unsigned char)*text) || count == UUID_DIGITS)
            return false;
        digits[count++] = (char)tolower((unsigned char)*text);
    }
    digits[count] = '\0';
    return has_prefix ? count > 0 : count == UUID_DIGITS;
}

/* nvidia-smi gives the domain eight digits, the kernel four and lspci none. */
static bool parse_pci_address(const char *text, uint64_t *address)
{
    const char *separators = strchr(text, ':') == strrchr(text, ':') ? ":." : "::.";
    char *end;

    *address = 0;
    for (size_t i = 0; i <= strlen(separators); i++, text = end + 1) {
        uint64_t part = strtoull(text, &end, 16);

        if (!isxdigit((unsigned char)*text) || *end != separators[i] ||
            part > (i == 0 && strlen(separators) == 3 ? UINT32_MAX : UINT8_MAX))
            return false;
        *address = *address << 8 | part;
    }
    return true;
}

bool selector_parse(const char *text, struct selector *selector)
{
    *selector = (struct selector){BY_INDEX};
    if (parse_index(text, &selector->index))
        return true;
    selector->kind = BY_UUID;
    if (parse_uuid(text, selector->digits))
        return true;
    selector->kind = BY_PCI_ADDRESS;
    return parse_pci_address(text, &selector->address);
}

/* AMD's tools print 16 digits, and HIP's UUID is the characters of that text. */
static bool uuid_starts_with(const char *uuid, const char *wanted)
{
    char digits[UUID_DIGITS + 1], spelt[2 * UUID_DIGITS + 1] = "";

    for (size_t i = 0; wanted[i]; i++)
        snprintf(spelt + 2 * i, 3, "%02x", (unsigned char)wanted[i]);
    return parse_uuid(uuid, digits) &&
           (strncmp(digits, wanted, strlen(wanted)) == 0 || strcmp(digits, spelt) == 0);
}

bool selector_matches(const struct selector *selector, int index, const Gemmd__Device *device)
{
    uint64_t address;

    if (selector->kind == BY_INDEX)
        return selector->index == index;
    if (selector->kind == BY_UUID)
        return device && uuid_starts_with(device->uuid, selector->digits);
    return device && parse_pci_address(device->pci_address, &address) &&
           address == selector->address;
}
