HEADER := nvrtc.h
LIBRARIES := -lnvrtc "-L$(CUDA_PATH)/lib64/stubs" -lcuda
include ../../../Common/feature.mk
