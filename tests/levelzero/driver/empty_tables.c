/* Tables that an old loader demands of every driver. The stand-in leaves them empty. */
#include <stdint.h>

#define EMPTY(getter)                                                                              \
    __attribute__((visibility("default"))) uint32_t getter##ProcAddrTable(uint32_t, void *);       \
    uint32_t getter##ProcAddrTable(uint32_t version, void *table)                                  \
    {                                                                                              \
        (void)version, (void)table;                                                                \
        return 0;                                                                                  \
    }

EMPTY(zeGetImage)
EMPTY(zeGetFence)
EMPTY(zeGetSampler)
EMPTY(zeGetPhysicalMem)
EMPTY(zeGetVirtualMem)
EMPTY(zesGetDriver)
EMPTY(zesGetDevice)
EMPTY(zesGetScheduler)
EMPTY(zesGetPerformanceFactor)
EMPTY(zesGetPower)
EMPTY(zesGetFrequency)
EMPTY(zesGetEngine)
EMPTY(zesGetStandby)
EMPTY(zesGetFirmware)
EMPTY(zesGetMemory)
EMPTY(zesGetFabricPort)
EMPTY(zesGetTemperature)
EMPTY(zesGetPsu)
EMPTY(zesGetFan)
EMPTY(zesGetLed)
EMPTY(zesGetRas)
EMPTY(zesGetDiagnostics)
EMPTY(zetGetDevice)
EMPTY(zetGetContext)
EMPTY(zetGetCommandList)
EMPTY(zetGetModule)
EMPTY(zetGetKernel)
EMPTY(zetGetMetricGroup)
EMPTY(zetGetMetric)
EMPTY(zetGetMetricStreamer)
EMPTY(zetGetMetricQueryPool)
EMPTY(zetGetMetricQuery)
EMPTY(zetGetTracerExp)
EMPTY(zetGetDebug)
