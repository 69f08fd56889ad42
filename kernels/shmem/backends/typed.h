/* OpenSHMEM, NVSHMEM and rocSHMEM name their typed calls alike. A back end says how with these macros:
 *   SH_ATOMIC(type's name, operation's name, word, …)
 *   SH_MOVE(type's name, collective's name, to, from, count, …), SH_REDUCE_BY(type's name, sum|min|max, …)
 * The last two give a status. With SH_HAS_IRREGULAR, the library has collect and alltoalls. With
 * SH_UNSIGNED_LONG_LONG, it cannot add to a signed long long. */
#ifndef SH_TYPED_H
#define SH_TYPED_H

#define SH_EITHER(name, plain, fetch, ...)                                                                   \
    (fetching ? SH_ATOMIC(name, fetch, __VA_ARGS__) : (SH_ATOMIC(name, plain, __VA_ARGS__), 0))

#define SH_ATOMICS_OF(type, name, bits, bits_name)                                                           \
    switch (operation) {                                                                                     \
    case SH_FETCH:                                                                                           \
        return (bits)SH_ATOMIC(name, atomic_fetch, (type *)word, pe);                                        \
    case SH_SET:                                                                                             \
        return (bits)SH_EITHER(name, atomic_set, atomic_swap, (type *)word, (type)operand.value, pe);        \
    case SH_COMPARE_SWAP:                                                                                    \
        return (bits)SH_ATOMIC(name, atomic_compare_swap, (type *)word, (type)operand.compare,               \
                               (type)operand.value, pe);                                                     \
    case SH_ADD:                                                                                             \
        return (bits)SH_EITHER(name, atomic_add, atomic_fetch_add, (type *)word, (type)operand.value, pe);   \
    case SH_INC:                                                                                             \
        return (bits)SH_EITHER(name, atomic_inc, atomic_fetch_inc, (type *)word, pe);                        \
    case SH_AND:                                                                                             \
        return SH_EITHER(bits_name, atomic_and, atomic_fetch_and, (bits *)word, (bits)operand.value, pe);    \
    case SH_OR:                                                                                              \
        return SH_EITHER(bits_name, atomic_or, atomic_fetch_or, (bits *)word, (bits)operand.value, pe);      \
    default:                                                                                                 \
        return SH_EITHER(bits_name, atomic_xor, atomic_fetch_xor, (bits *)word, (bits)operand.value, pe);    \
    }

SH_CALL uint64_t sh_atomic(sh_context *context, sh_operation operation, bool fetching, sh_type type,
                           void *word, sh_operand operand, int pe)
{
    if (type == SH_INT)
        SH_ATOMICS_OF(int, int, unsigned, uint)
    if (type == SH_LONG)
        SH_ATOMICS_OF(long, long, unsigned long, ulong)
#ifdef SH_UNSIGNED_LONG_LONG
    SH_ATOMICS_OF(unsigned long long, ulonglong, unsigned long long, ulonglong)
#else
    SH_ATOMICS_OF(long long, longlong, unsigned long long, ulonglong)
#endif
}

#ifdef SH_HAS_IRREGULAR
#define SH_IRREGULAR(type, name)                                                                             \
    if (work->operation == SH_COLLECT)                                                                       \
        return SH_MOVE(name, collect, (type *)to, (const type *)from, count);                                \
    if (work->operation == SH_ALLTOALLS)                                                                     \
        return SH_MOVE(name, alltoalls, (type *)to, (const type *)from, SH_DESTINATION_STEP, SH_SOURCE_STEP, \
                       count);
#else
#define SH_IRREGULAR(type, name)
#endif

#define SH_MOVES_OF(type, name)                                                                              \
    SH_IRREGULAR(type, name)                                                                                 \
    if (work->operation == SH_BROADCAST)                                                                     \
        return SH_MOVE(name, broadcast, (type *)to, (const type *)from, count, work->origin);                \
    if (work->operation == SH_FCOLLECT)                                                                      \
        return SH_MOVE(name, fcollect, (type *)to, (const type *)from, count);                               \
    if (work->operation == SH_ALLTOALL)                                                                      \
        return SH_MOVE(name, alltoall, (type *)to, (const type *)from, count);

#define SH_COLLECTIVES_OF(type, name)                                                                        \
    SH_MOVES_OF(type, name)                                                                                  \
    if (work->reduction == SH_SUM)                                                                           \
        return SH_REDUCE_BY(name, sum, (type *)to, (const type *)from, count);                               \
    if (work->reduction == SH_MIN)                                                                           \
        return SH_REDUCE_BY(name, min, (type *)to, (const type *)from, count);                               \
    return SH_REDUCE_BY(name, max, (type *)to, (const type *)from, count);

SH_CALL int sh_collective(sh_context *context, const sh_work *work, void *to, const void *from)
{
    size_t count = sh_elements(work, work->me);
    switch (work->type) {
    case SH_CHAR:
        SH_MOVES_OF(char, char)
        return 0;
    case SH_SHORT:
        SH_COLLECTIVES_OF(short, short)
    case SH_INT:
        SH_COLLECTIVES_OF(int, int)
    case SH_LONG:
        SH_COLLECTIVES_OF(long, long)
    case SH_LONG_LONG:
        SH_COLLECTIVES_OF(long long, longlong)
    case SH_FLOAT:
        SH_COLLECTIVES_OF(float, float)
    default:
        SH_COLLECTIVES_OF(double, double)
    }
}

#endif
