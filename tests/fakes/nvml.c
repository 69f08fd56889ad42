/* An NVML with FAKE_GPUS healthy H100s, or with FAKE_PCI_ID and FAKE_NAME another model. NODE_FAULT names one
 * fault, which GPU 5 then has; those of a link are on its link 7. */
#include "../../kernels/node/parts/nvml_api.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GPUS = 16, FAULTY_GPU = 5, FAULTY_LINK = 7, LINKS = 18, NO_DRIVER = 9, TIMEOUT = 10, LOST = 15 };

static struct nvmlDevice_st {
    unsigned index;
    bool registered;
} devices[MOST_GPUS];

static const char *setting(const char *name, const char *otherwise)
{
    const char *text = getenv(name);
    return text ? text : otherwise;
}

static bool planted(const char *fault)
{
    return strcmp(setting("NODE_FAULT", ""), fault) == 0;
}

static bool has(sd_nvml_device device, const char *fault)
{
    return device->index == FAULTY_GPU && planted(fault);
}

static unsigned gpu_count(void)
{
    return (unsigned)strtoul(setting("FAKE_GPUS", "0"), NULL, 10) - planted("missing");
}

#define DECLARE(name, ...) unsigned nvml##name(__VA_ARGS__);
SD_NVML_FUNCTIONS(DECLARE, struct sd_nvml_pci, struct sd_nvml_field, struct sd_nvml_event)

#define READS(name, type, healthy, fault, faulty)                                                            \
    unsigned nvmlDeviceGet##name(sd_nvml_device device, type *value)                                         \
    {                                                                                                        \
        *value = has(device, fault) ? (faulty) : (healthy);                                                  \
        return SD_NVML_SUCCESS;                                                                              \
    }

READS(PowerUsage, unsigned, 680000, "weak", 300000)
READS(PowerManagementDefaultLimit, unsigned, 700000, "other-limit", 0)
READS(CurrentClocksEventReasons, unsigned long long, planted("idle-link") ? SD_NVML_IDLE : 0x4, "throttled",
      SD_NVML_HARDWARE_THERMAL)
READS(CurrPcieLinkWidth, unsigned, 16, "narrow", 8)
READS(MaxPcieLinkWidth, unsigned, 16, "narrow", 8)
READS(CurrPcieLinkGeneration, unsigned, planted("idle-link") ? 1 : 5, "old-link", 3)
READS(MaxPcieLinkGeneration, unsigned, 5, "old-slot", 4)

unsigned nvmlInit_v2(void)
{
    return gpu_count() ? SD_NVML_SUCCESS : NO_DRIVER;
}

unsigned nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = gpu_count();
    return SD_NVML_SUCCESS;
}

unsigned nvmlSystemGetDriverVersion(char *text, unsigned length)
{
    snprintf(text, length, "580.0");
    return SD_NVML_SUCCESS;
}

unsigned nvmlDeviceGetHandleByIndex_v2(unsigned index, sd_nvml_device *device)
{
    devices[index].index = index;
    *device = &devices[index];
    return has(*device, "lost") ? LOST : SD_NVML_SUCCESS;
}

unsigned nvmlDeviceGetName(sd_nvml_device device, char *text, unsigned length)
{
    snprintf(text, length, "%s",
             has(device, "odd") ? "NVIDIA H100 PCIe" : setting("FAKE_NAME", "NVIDIA H100 80GB HBM3"));
    return SD_NVML_SUCCESS;
}

unsigned nvmlDeviceGetPciInfo_v3(sd_nvml_device device, struct sd_nvml_pci *pci)
{
    unsigned model = (unsigned)strtoul(setting("FAKE_PCI_ID", "2330"), NULL, 16);
    *pci = (struct sd_nvml_pci){.domain = 0xffff, .bus = device->index, .pciDeviceId = model << 16 | 0x10de};
    return SD_NVML_SUCCESS;
}

unsigned nvmlDeviceGetTemperature(sd_nvml_device device, unsigned sensor, unsigned *value)
{
    *value = has(device, "hot") ? 91 : has(device, "warm") ? 78 : 60 + device->index % 3;
    return sensor == SD_NVML_TEMPERATURE_GPU ? SD_NVML_SUCCESS : SD_NVML_INVALID_ARGUMENT;
}

unsigned nvmlDeviceGetTotalEccErrors(sd_nvml_device device, unsigned kind, unsigned period,
                                     unsigned long long *value)
{
    *value = has(device, "ecc") && kind == SD_NVML_UNCORRECTED && period == SD_NVML_VOLATILE ? 2 : 0;
    return has(device, "ecc-off") ? SD_NVML_NOT_SUPPORTED : SD_NVML_SUCCESS;
}

unsigned nvmlDeviceGetRemappedRows(sd_nvml_device device, unsigned *corrected, unsigned *uncorrected,
                                   unsigned *pending, unsigned *failed)
{
    *corrected = *uncorrected = *pending = 0;
    *failed = has(device, "remap");
    return SD_NVML_SUCCESS;
}

unsigned nvmlDeviceGetNvLinkState(sd_nvml_device device, unsigned link, unsigned *active)
{
    *active = !(has(device, "dead-link") && link == FAULTY_LINK);
    return link < LINKS ? SD_NVML_SUCCESS : SD_NVML_INVALID_ARGUMENT;
}

unsigned nvmlDeviceGetNvLinkErrorCounter(sd_nvml_device device, unsigned link, unsigned counter,
                                         unsigned long long *value)
{
    *value = has(device, "link-errors") && link == FAULTY_LINK && counter == 2 ? 31 : 0;
    return planted("nvlink5-errors") ? SD_NVML_NOT_SUPPORTED : SD_NVML_SUCCESS;
}

/* With nvlink5-errors it has Blackwell's fields in place of the counters, and raw errors on every link. */
unsigned nvmlDeviceGetFieldValues(sd_nvml_device device, int count, struct sd_nvml_field *fields)
{
    for (struct sd_nvml_field *field = fields; field < fields + count; field++) {
        bool on_link = field->scopeId == FAULTY_LINK, is_speed = field->fieldId == SD_NVML_SPEED_FIELD;
        field->valueType = SD_NVML_UNSIGNED_INT;
        field->nvmlReturn = is_speed || (planted("nvlink5-errors") && field->fieldId > 200)
                                ? SD_NVML_SUCCESS
                                : SD_NVML_NOT_SUPPORTED;
        field->value.uiVal = is_speed ? (on_link && has(device, "slow-link") ? 12500 : 26562)
                                      : (field->fieldId == 208 && on_link && has(device, "nvlink5-errors")) ||
                                            field->fieldId == 218 || field->fieldId >= 235;
    }
    return SD_NVML_SUCCESS;
}

unsigned nvmlEventSetCreate(sd_nvml_events *events)
{
    *events = (sd_nvml_events)devices;
    return SD_NVML_SUCCESS;
}

unsigned nvmlDeviceRegisterEvents(sd_nvml_device device, unsigned long long kinds, sd_nvml_events events)
{
    device->registered = events && kinds & SD_NVML_XID_EVENT;
    return SD_NVML_SUCCESS;
}

unsigned nvmlEventSetWait_v2(sd_nvml_events events, struct sd_nvml_event *event, unsigned milliseconds)
{
    static int calls;
    (void)events, (void)milliseconds;
    *event = (struct sd_nvml_event){
        .device = &devices[FAULTY_GPU], .eventType = SD_NVML_XID_EVENT, .eventData = 79};
    return planted("xid") && devices[FAULTY_GPU].registered && ++calls == 2 ? SD_NVML_SUCCESS : TIMEOUT;
}
