HEADER := curand.h
LIBRARIES := -lcurand
include ../../../Common/feature.mk
