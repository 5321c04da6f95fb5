/* What C++ programs written for hipBLASLt use without asking for it: the standard headers that its
 * own include, and the min() and max() that hipcc gives to host code. Defining
 * GEMMD_HIPBLASLT_LEAN leaves them out. */
#ifndef GEMMD_HIPBLASLT_HABITS_H
#define GEMMD_HIPBLASLT_HABITS_H

#if defined(__cplusplus) && !defined(GEMMD_HIPBLASLT_LEAN)

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>
#include <regex>
#include <type_traits>
#include <vector>

#if !defined(__HIP__) && !defined(__CUDACC__) && !defined(min) && !defined(max)
/* These lose to any other that fits as well, such as std's. */
namespace gemmd_hipblaslt_habits
{

template <typename A, typename B, typename Common = typename std::common_type<A, B>::type>
Common min(const A &a, const B &b)
{
    return std::min(static_cast<Common>(a), static_cast<Common>(b));
}

template <typename A, typename B, typename Common = typename std::common_type<A, B>::type>
Common max(const A &a, const B &b)
{
    return std::max(static_cast<Common>(a), static_cast<Common>(b));
}

} // namespace gemmd_hipblaslt_habits

using namespace gemmd_hipblaslt_habits;
#endif

#endif

#endif
