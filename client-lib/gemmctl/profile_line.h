/* One call, as hipBLASLt's profile log or PyTorch's TunableOp writes it. */
#ifndef GEMMCTL_PROFILE_LINE_H
#define GEMMCTL_PROFILE_LINE_H

/* As the value of grouped_gemm: each of the sizes and strides after it is one member's. */
#define MEMBERS_FOLLOW "members"

/* Where its entry starts, after any prefix; NULL for another kind of line. Nothing in a comment
 * or after a double quote counts. */
const char *profile_line_find(const char *line);

/* The entry as an item of a YAML list, which the caller frees; NULL for another kind of line. */
char *profile_line_as_yaml(const char *line);

#endif
