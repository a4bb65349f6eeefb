// Loads and stores with cache hints, and tests and conversions of address spaces.
#pragma once

#include <stddef.h>

#include "../vector_types.h"

#define ANYWARP_SPACE(Name, name, ptx_name, number)                                   \
  static ANYWARP_DEVICE_INLINE unsigned int __is##Name(const void* pointer) {         \
    return __nvvm_isspacep_##ptx_name(pointer);                                       \
  }                                                                                   \
  static ANYWARP_DEVICE_INLINE size_t __cvta_generic_to_##name(const void* pointer) { \
    return (size_t)(const __attribute__((address_space(number))) void*)pointer;       \
  }                                                                                   \
  static ANYWARP_DEVICE_INLINE void* __cvta_##name##_to_generic(size_t address) {     \
    return (void*)(__attribute__((address_space(number))) void*)address;              \
  }

ANYWARP_SPACE(Global, global, global, 1)
ANYWARP_SPACE(Shared, shared, shared, 3)
ANYWARP_SPACE(Constant, constant, const, 4)
ANYWARP_SPACE(Local, local, local, 5)
#undef ANYWARP_SPACE

#if ANYWARP_ARCH >= 900
static ANYWARP_DEVICE_INLINE unsigned int __isClusterShared(const void* pointer) {
  return __nvvm_isspacep_shared_cluster(pointer);
}
#endif

/// For cuda::annotated_ptr. The property is only a hint for the cache.
static ANYWARP_DEVICE_INLINE void* __nv_associate_access_property(const void* pointer,
                                                                  unsigned long long) {
  return const_cast<void*>(pointer);
}

namespace __anywarp {

using Bits128 = unsigned long long __attribute__((ext_vector_type(2)));

#define ANYWARP_READ_ONLY(T, suffix) \
  ANYWARP_DEVICE_INLINE T load_read_only(const T* address) { return __nvvm_ldg_##suffix(address); }
ANYWARP_READ_ONLY(unsigned char, uc)
ANYWARP_READ_ONLY(unsigned short, us)
ANYWARP_READ_ONLY(unsigned int, ui)
ANYWARP_READ_ONLY(unsigned long long, ull)
#undef ANYWARP_READ_ONLY

// The optimiser would split a vector from the builtin, and forget that it is read-only.
ANYWARP_DEVICE_INLINE Bits128 load_read_only(const Bits128* address) {
  Bits128 bits;
  asm volatile("ld.global.nc.v2.u64 {%0, %1}, [%2];"
               : "=l"(bits.x), "=l"(bits.y)
               : "l"(__cvta_generic_to_global(address)));
  return bits;
}

// Moves any value of this size and alignment in one access. There is none for a type such as
// float3, whose size is not its alignment.
template <size_t kBytes, size_t kAlignment>
struct Access;

#define ANYWARP_HINTED_LOAD(hint, type, registers, ...)                  \
  static ANYWARP_DEVICE_INLINE Bits ld##hint(const void* address) {      \
    Register bits;                                                       \
    asm volatile("ld.global." #hint type " " registers ", [%[address]];" \
                 : __VA_ARGS__                                           \
                 : [address] "l"(__cvta_generic_to_global(address))      \
                 : "memory");                                            \
    return bits;                                                         \
  }
#define ANYWARP_HINTED_STORE(hint, type, registers, ...)                         \
  static ANYWARP_DEVICE_INLINE void st##hint(void* address, Register bits) {     \
    asm volatile("st.global." #hint type " [%[address]], " registers ";"         \
                 :                                                               \
                 : __VA_ARGS__, [address] "l"(__cvta_generic_to_global(address)) \
                 : "memory");                                                    \
  }
#define ANYWARP_ONE_REGISTER(constraint) constraint(bits)
#define ANYWARP_TWO_REGISTERS(constraint) constraint(bits.x), constraint(bits.y)
#define ANYWARP_ACCESS(bytes, BitsType, RegisterType, type, registers, operands, kind) \
  template <>                                                                          \
  struct Access<bytes, bytes> {                                                        \
    using Bits = BitsType;                                                             \
    using Register = RegisterType;                                                     \
    static ANYWARP_DEVICE_INLINE Bits ldg(const void* address) {                       \
      return load_read_only(static_cast<const Bits*>(address));                        \
    }                                                                                  \
    ANYWARP_HINTED_LOAD(ca, type, registers, operands("=" kind))                       \
    ANYWARP_HINTED_LOAD(cg, type, registers, operands("=" kind))                       \
    ANYWARP_HINTED_LOAD(cs, type, registers, operands("=" kind))                       \
    ANYWARP_HINTED_LOAD(lu, type, registers, operands("=" kind))                       \
    ANYWARP_HINTED_LOAD(cv, type, registers, operands("=" kind))                       \
    ANYWARP_HINTED_STORE(wb, type, registers, operands(kind))                          \
    ANYWARP_HINTED_STORE(cg, type, registers, operands(kind))                          \
    ANYWARP_HINTED_STORE(cs, type, registers, operands(kind))                          \
    ANYWARP_HINTED_STORE(wt, type, registers, operands(kind))                          \
  };

ANYWARP_ACCESS(1, unsigned char, unsigned short, ".u8", "%0", ANYWARP_ONE_REGISTER, "h")
ANYWARP_ACCESS(2, unsigned short, Bits, ".u16", "%0", ANYWARP_ONE_REGISTER, "h")
ANYWARP_ACCESS(4, unsigned int, Bits, ".u32", "%0", ANYWARP_ONE_REGISTER, "r")
ANYWARP_ACCESS(8, unsigned long long, Bits, ".u64", "%0", ANYWARP_ONE_REGISTER, "l")
ANYWARP_ACCESS(16, Bits128, Bits, ".v2.u64", "{%0, %1}", ANYWARP_TWO_REGISTERS, "l")

template <class Value>
struct Same {
  using Type = Value;
};

}  // namespace __anywarp

#define ANYWARP_LOAD(name)                                                                \
  template <class Value, class Access = __anywarp::Access<sizeof(Value), alignof(Value)>, \
            class = typename Access::Bits>                                                \
  static ANYWARP_DEVICE_INLINE Value __##name(const Value* address) {                     \
    return __builtin_bit_cast(Value, Access::name(address));                              \
  }
#define ANYWARP_STORE(name)                                                                 \
  template <class Value, class Access = __anywarp::Access<sizeof(Value), alignof(Value)>,   \
            class Bits = typename Access::Bits>                                             \
  static ANYWARP_DEVICE_INLINE void __##name(Value* address,                                \
                                             typename __anywarp::Same<Value>::Type value) { \
    Access::name(address, __builtin_bit_cast(Bits, value));                                 \
  }

ANYWARP_LOAD(ldg)
ANYWARP_LOAD(ldca)
ANYWARP_LOAD(ldcg)
ANYWARP_LOAD(ldcs)
ANYWARP_LOAD(ldlu)
ANYWARP_LOAD(ldcv)
ANYWARP_STORE(stwb)
ANYWARP_STORE(stcg)
ANYWARP_STORE(stcs)
ANYWARP_STORE(stwt)

#undef ANYWARP_STORE
#undef ANYWARP_LOAD
#undef ANYWARP_ACCESS
#undef ANYWARP_TWO_REGISTERS
#undef ANYWARP_ONE_REGISTER
#undef ANYWARP_HINTED_STORE
#undef ANYWARP_HINTED_LOAD
