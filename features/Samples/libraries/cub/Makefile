HEADER := cub/device/device_scan.cuh
include ../../../Common/feature.mk
