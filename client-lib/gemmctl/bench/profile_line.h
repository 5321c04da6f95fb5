/* One call, as hipBLASLt's profile log or PyTorch's TunableOp writes it. */
#ifndef GEMMCTL_PROFILE_LINE_H
#define GEMMCTL_PROFILE_LINE_H

#include <stdbool.h>

/* As the value of grouped_gemm: each of the sizes and strides after it is one member's. */
#define MEMBERS_FOLLOW "members"

/* The line's entry, without any prefix, as an item of a YAML list. The caller frees it. NULL for
 * another kind of line. */
char *profile_line_as_yaml(const char *line);

/* As in "- { function:", with any blanks. */
bool starts_profile_entry(const char *text);

#endif
