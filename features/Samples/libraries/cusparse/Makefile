HEADER := cusparse.h
LIBRARIES := -lcusparse
include ../../../Common/feature.mk
