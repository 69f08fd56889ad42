HEADER := cublas_v2.h
LIBRARIES := -lcublas
include ../../../Common/feature.mk
