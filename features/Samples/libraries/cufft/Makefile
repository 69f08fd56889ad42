HEADER := cufft.h
LIBRARIES := -lcufft
include ../../../Common/feature.mk
