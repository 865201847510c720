// A mip chain of lobes that is read a strip at a time.
#pragma once

#include "shadefit/aniso/compile.h"

namespace shadefit::aniso {

struct LobeStrip {
  texture::Image<float> normal;
  texture::Image<float> matrix;
};

class Chain {
 public:
  /// Filters the material, whose channels it borrows.
  Chain(const Material& material, const Filter& filter);
  /// Borrows the levels.
  explicit Chain(std::span<const LobeImages> levels);

  /// A copy of some rows. Empty texels take a covered neighbour's lobe, since bilinear filtering
  /// reaches that far.
  [[nodiscard]] LobeStrip read(std::size_t level, texture::Rows rows) const;
  [[nodiscard]] texture::Image<float> coverage(std::size_t level, texture::Rows rows) const;
  [[nodiscard]] texture::Image<float> metallic(std::size_t level, texture::Rows rows) const;

  std::vector<texture::Size> sizes;
  std::vector<Repairs> repairs;

 private:
  [[nodiscard]] LobeStrip read_plainly(std::size_t level, texture::Rows rows) const;

  Material material_;
  /// An empty top level is read from the material.
  std::vector<LobeImages> levels_;
  std::vector<LobeStrip> owned_;
};

}  // namespace shadefit::aniso
