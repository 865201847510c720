// A table of one to four dimensions and any number of channels, as half-float textures.
#pragma once

#include <string>
#include <vector>

#include "shadefit/eval/formula.h"

namespace shadefit::lobes {

/// Up to four channels of a grid, laid out as (depth, height, width, channels).
struct GridTexture {
  std::string name;
  bool is_volume;
  int depth, height, width, channels;
  /// Each is a half.
  std::vector<float> texels;
};

/// Its texels reach both ends of each axis. The first axis is the fastest, and runs along the
/// textures' width. A fourth axis is stacked along their depth.
struct Grid {
  std::vector<std::size_t> sizes;
  std::size_t channels = 0;
  /// Texel by texel.
  Column data = {};

  /// The largest grid within this many texels whose sides have about these proportions.
  static Grid within(std::size_t texels, const Column& proportions, std::size_t channels);

  [[nodiscard]] std::size_t texels() const;
  /// Of every texel, in [0, 1]: a column for each axis.
  [[nodiscard]] Columns coordinates() const;
  /// They are called NAME_1, NAME_2 and so on, or NAME if there is one.
  [[nodiscard]] std::vector<GridTexture> textures(const std::string& name) const;
  /// Every channel, filtered linearly at coordinates in [0, 1].
  [[nodiscard]] Exprs read(std::span<const Expr> textures, const Exprs& at) const;
};

std::vector<TextureView> views_of(std::span<const GridTexture> textures);

/// The parameters of a shader function, as they are gathered.
struct Signature {
  std::vector<std::string> names;
  std::vector<expr::Type> types;
  expr::Domains domains;

  void add(const std::string& name, const expr::Domain& domain, int lanes = 1);
  void add(std::span<const GridTexture> textures);
  [[nodiscard]] expr::Formula define(std::string name, expr::About about,
                                     const std::function<Expr(const Exprs&)>& body) const;
};

}  // namespace shadefit::lobes
