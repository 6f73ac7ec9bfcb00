#include "tests/emulator/fiber.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/bits.h"
#include "tests/emulator/fault.h"

namespace hopwave::emulator {

Fiber::Fiber(void (*main)()) : main_(main), stack_bytes_(kStackBytes) {
  const size_t guard_bytes = sysconf(_SC_PAGESIZE);
  void* mapping = mmap(nullptr, guard_bytes + kStackBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED || mprotect(mapping, guard_bytes, PROT_NONE) != 0) {
    Fault("cannot map a stack: {}", std::strerror(errno));
  }
  std::byte* stack = static_cast<std::byte*>(mapping) + guard_bytes;
  stack_ = stack;

  // Tops at one offset in their pages would all compete for the same few cache sets.
  static size_t made = 0;
  const size_t usable = kStackBytes - (made++ * 5 % 64) * kCacheLine;
  context_ = boost::context::detail::make_fcontext(stack + usable, usable, &Start);
}

void Fiber::Start(boost::context::detail::transfer_t transfer) { Arrive(transfer).main_(); }

}  // namespace hopwave::emulator
