HEADER := nccl.h
LIBRARIES := -lnccl
include ../../../Common/feature.mk
