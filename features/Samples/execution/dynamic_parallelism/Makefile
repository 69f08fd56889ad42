FLAGS := -rdc=true
LIBRARIES := -lcudadevrt
include ../../../Common/feature.mk
