/* NVTX annotations, which behave as they do when no profiler is attached: they do nothing. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_API
#define NVTX_DECLSPEC static __inline__
#define NVTX_INLINE_STATIC static __inline__
#define NVTX_SUCCESS 0
#define NVTX_FAIL 1
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_RESOURCE_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxResourceAttributes_t))
#define NVTX_RESOURCE_MAKE_TYPE(group, index) (((group) << 16) | (index))
#define NVTX_RESOURCE_CLASS_GENERIC 1

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st* nvtxStringHandle_t;
typedef struct nvtxResourceHandle* nvtxResourceHandle_t;

typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;

typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef enum nvtxResourceGenericType_t {
  NVTX_RESOURCE_TYPE_UNKNOWN,
  NVTX_RESOURCE_TYPE_GENERIC_POINTER = NVTX_RESOURCE_MAKE_TYPE(NVTX_RESOURCE_CLASS_GENERIC, 1),
  NVTX_RESOURCE_TYPE_GENERIC_HANDLE,
  NVTX_RESOURCE_TYPE_GENERIC_THREAD_NATIVE,
  NVTX_RESOURCE_TYPE_GENERIC_THREAD_POSIX
} nvtxResourceGenericType_t;

typedef union nvtxMessageValue_t {
  const char* ascii;
  const wchar_t* unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union payload_t {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

typedef struct nvtxResourceAttributes_v0 {
  uint16_t version, size;
  int32_t identifierType;
  union identifier_t {
    const void* pValue;
    uint64_t ullValue;
  } identifier;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxResourceAttributes_t;

/* C needs the parameters to have names, and the compiler may be any. */
#pragma GCC system_header
#define ANYWARP_NVTX_VOID(name, ...) \
  static __inline__ void name(__VA_ARGS__) {}
#define ANYWARP_NVTX(Result, value, name, ...) \
  static __inline__ Result name(__VA_ARGS__) { return value; }
#define ANYWARP_NVTX_NAME(name, ...)                        \
  ANYWARP_NVTX_VOID(name##A, __VA_ARGS__, const char* text) \
  ANYWARP_NVTX_VOID(name##W, __VA_ARGS__, const wchar_t* text)
#define ANYWARP_NVTX_EVENT(Result, value, name)                                   \
  ANYWARP_NVTX(Result, value, nvtx##name##A, const char* text)                    \
  ANYWARP_NVTX(Result, value, nvtx##name##W, const wchar_t* text)                 \
  ANYWARP_NVTX(Result, value, nvtx##name##Ex, const nvtxEventAttributes_t* event) \
  ANYWARP_NVTX(Result, value, nvtxDomain##name##Ex, nvtxDomainHandle_t domain,    \
               const nvtxEventAttributes_t* event)

ANYWARP_NVTX_VOID(nvtxInitialize, const void* reserved)
ANYWARP_NVTX_EVENT(void, , Mark)
ANYWARP_NVTX_EVENT(nvtxRangeId_t, 0, RangeStart)
ANYWARP_NVTX_VOID(nvtxRangeEnd, nvtxRangeId_t range)
ANYWARP_NVTX_VOID(nvtxDomainRangeEnd, nvtxDomainHandle_t domain, nvtxRangeId_t range)
ANYWARP_NVTX_EVENT(int, NVTX_NO_PUSH_POP_TRACKING, RangePush)
ANYWARP_NVTX(int, NVTX_NO_PUSH_POP_TRACKING, nvtxRangePop, void)
ANYWARP_NVTX(int, NVTX_NO_PUSH_POP_TRACKING, nvtxDomainRangePop, nvtxDomainHandle_t domain)

ANYWARP_NVTX_NAME(nvtxNameCategory, uint32_t category)
ANYWARP_NVTX_NAME(nvtxDomainNameCategory, nvtxDomainHandle_t domain, uint32_t category)
ANYWARP_NVTX_NAME(nvtxNameOsThread, uint32_t thread)

ANYWARP_NVTX(nvtxDomainHandle_t, NULL, nvtxDomainCreateA, const char* name)
ANYWARP_NVTX(nvtxDomainHandle_t, NULL, nvtxDomainCreateW, const wchar_t* name)
ANYWARP_NVTX_VOID(nvtxDomainDestroy, nvtxDomainHandle_t domain)
ANYWARP_NVTX(nvtxStringHandle_t, NULL, nvtxDomainRegisterStringA, nvtxDomainHandle_t domain,
             const char* text)
ANYWARP_NVTX(nvtxStringHandle_t, NULL, nvtxDomainRegisterStringW, nvtxDomainHandle_t domain,
             const wchar_t* text)
ANYWARP_NVTX(nvtxResourceHandle_t, NULL, nvtxDomainResourceCreate, nvtxDomainHandle_t domain,
             nvtxResourceAttributes_t* attributes)
ANYWARP_NVTX_VOID(nvtxDomainResourceDestroy, nvtxResourceHandle_t resource)

#define nvtxMark nvtxMarkA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxRangePush nvtxRangePushA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainRegisterString nvtxDomainRegisterStringA
#define nvtxDomainNameCategory nvtxDomainNameCategoryA
