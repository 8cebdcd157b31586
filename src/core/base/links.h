/* Disjoint sets of 0 .. n - 1. Each number links to a lower one of its set, or to itself. */
#ifndef IRT_BASE_LINKS_H
#define IRT_BASE_LINKS_H

#include "core/base/host.h"

/* Makes each number a set of its own. */
static inline int *
irt_links_clear(int *links, int n)
{
	for (int i = 0; i < n; i++)
		links[i] = i;
	return links;
}

/* The lowest number of a set. */
static inline int
irt_links_root(int *links, int member)
{
	while (links[member] != member)
		member = links[member] = links[links[member]];
	return member;
}

/* False if they were in one set already. */
static inline bool
irt_links_join(int *links, int a, int b)
{
	a = irt_links_root(links, a);
	b = irt_links_root(links, b);
	links[IRT_MAX(a, b)] = IRT_MIN(a, b);
	return a != b;
}

#endif
