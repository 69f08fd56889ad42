HEADER := thrust/sort.h
include ../../../Common/feature.mk
