#include "eval/native.h"

#include <algorithm>

#include "eval/machine_kernels.h"

namespace shadefit::expr {

template <class Real>
NativeMachine<Real>::NativeMachine(const NativeCode& code, std::span<const TextureView> textures)
    : code_(&code), textures_(textures), frame_(new Line[code.frame_bytes / sizeof(Line)]) {
  std::ranges::copy(code.constants, reinterpret_cast<std::byte*>(frame_.get()));
}

template <class Real>
bool NativeMachine<Real>::run(std::span<const void* const> streams) {
  static const auto sweep = SHADEFIT_DISPATCH(run_instructions, Real);
  auto* frame = reinterpret_cast<std::byte*>(frame_.get());
  return std::ranges::all_of(code_->stages, [&](const NativeCode::Stage& stage) {
    const bool valid = stage.loop(frame, streams.data());
    if (valid && !stage.sweeps.empty()) {
      sweep(stage.sweeps.data(), stage.sweeps.data() + stage.sweeps.size(), Arithmetic::fast, frame,
            kBlockBytes / kStripeBytes, textures_.data(), nullptr, 0);
    }
    return valid;
  });
}

template class NativeMachine<float>;
template class NativeMachine<double>;

}  // namespace shadefit::expr
