// Stacks that take turns on one OS thread.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace hopwave::emulator {

// Built on Boost.Context's bare switch, because its fiber class tells ASan nothing unless it uses
// ucontext, which makes a system call for every switch.
class Fiber {
 public:
  // Room for a sanitizer's report on top of a kernel's frames.
  static constexpr size_t kStackBytes = size_t{256} << 10;

  // Stands for whichever OS thread calls SwitchTo() on it.
  Fiber() = default;

  // Has a stack of its own for the life of the process. `main` must never return.
  explicit Fiber(void (*main)());

  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Call on the running fiber. Returns when some fiber switches back to it.
  void SwitchTo(Fiber& next) {
    Handover handover = {this, &next};
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&fake_stack_, next.stack_, next.stack_bytes_);
#endif
    Arrive(boost::context::detail::jump_fcontext(next.context_, &handover));
  }

 private:
  struct Handover {
    Fiber* from;
    Fiber* to;
  };

  static void Start(boost::context::detail::transfer_t transfer);

  static Fiber& Arrive(boost::context::detail::transfer_t transfer) {
    const auto [from, to] = *static_cast<Handover*>(transfer.data);
    from->context_ = transfer.fctx;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(to->fake_stack_, &from->stack_, &from->stack_bytes_);
#endif
    return *to;
  }

  boost::context::detail::fcontext_t context_ = nullptr;
  void (*main_)() = nullptr;
  const void* stack_ = nullptr;
  size_t stack_bytes_ = 0;
#ifdef __SANITIZE_ADDRESS__
  void* fake_stack_ = nullptr;
#endif
};

}  // namespace hopwave::emulator
