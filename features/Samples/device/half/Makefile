include ../../../Common/feature.mk
