/* Intrusive, circular, doubly linked lists. A node that is on no list points to itself. */
#ifndef DAEMON_LIST_H
#define DAEMON_LIST_H

#include <stdbool.h>

#include "proto/base/util.h"

struct list {
    struct list *next, *previous;
};

/* The body may remove the node that it is given. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `node` */
#define LIST_FOR_EACH(node, head)                                                       \
    for (struct list *node = (head)->next, *following = (node)->next; (node) != (head); \
         (node) = following, following = (node)->next)

/* NOLINTEND(bugprone-macro-parentheses) */

static inline void list_init(struct list *list)
{
    list->next = list->previous = list;
}

static inline bool list_is_empty(const struct list *list)
{
    return list->next == list;
}

static inline void list_remove(struct list *node)
{
    node->previous->next = node->next;
    node->next->previous = node->previous;
    list_init(node);
}

static inline void list_append(struct list *head, struct list *node)
{
    node->previous = head->previous;
    node->next = head;
    head->previous->next = node;
    head->previous = node;
}

/* Removes the first node and returns it, or NULL. */
static inline struct list *list_take(struct list *head)
{
    struct list *first = head->next;

    if (first == head)
        return NULL;
    head->next = first->next;
    first->next->previous = head;
    list_init(first);
    return first;
}

static inline void list_append_all(struct list *head, struct list *from)
{
    for (struct list *node; (node = list_take(from));)
        list_append(head, node);
}

#endif
