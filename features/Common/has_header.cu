// Only preprocessed, by feature.mk.
#if !__has_include(HEADER)
header_is_absent
#endif
