// Both standards add a coloured lobe, and dim the base by a weight times that lobe's albedo.
#include <algorithm>

#include "fuzz/sheen_material.h"
#include "fuzz/traced.h"

namespace shadefit::fuzz {
namespace {

constexpr std::uint64_t kSheenPaths = 1024;

/// For each shot: a white sheen's BRDF times the light's cosine, and the albedo that dims the base.
using SheenLobe = std::array<Column, 2>;

/// Zeltner's sheen is a fit to this slab.
SheenLobe openpbr_lobe(std::vector<slab::Shot> shots, double roughness) {
  for (slab::Shot& shot : shots) {
    shot.stack = {slab::Fibres{.density = 1.0, .alpha = square(roughness)}};
    // The base is dimmed by the albedo towards the viewer.
    std::swap(shot.light, shot.view);
  }
  SheenLobe lobe;
  for (const auto& [shot, found] : std::views::zip(shots, slab::walk(shots, {kSheenPaths, 1}))) {
    lobe[0].push_back(found.brdf.mean[0] * shot.view.value_or(Vec3<double>{}).z);
    lobe[1].push_back(found.albedo.mean[0]);
  }
  return lobe;
}

SheenLobe gltf_lobe(const TracedRows& rows, double roughness) {
  static const Columns rule = hemisphere_rule(16);
  const auto albedo = [&](double cosine) {
    double sum = 0.0;
    for (const auto& [z, x, weight] : std::views::zip(rule[0], rule[1], rule[2])) {
      const double between = cosine * z + safe_sqrt(1.0 - cosine * cosine) * x;
      sum += kPi * weight * charlie_sheen(cosine, z, between, roughness);
    }
    return sum;
  };
  SheenLobe lobe;
  for (std::size_t row = 0; row < rows.radiance.size(); row += 3) {
    const double lit = rows.x[0][row];
    lobe[0].push_back(lit * charlie_sheen(lit, rows.x[2][row], rows.x[4][row], roughness));
    lobe[1].push_back(max(albedo(lit), albedo(rows.x[2][row])));
  }
  return lobe;
}

/// The best colour for this lobe and weight. In glTF, the weight is the colour's largest channel.
SheenSettings best_colour(const TracedRows& rows, const SheenLobe& lobe, double weight,
                          bool is_gltf) {
  const auto rest = [&](std::size_t row) {
    const double base = rows.x[6][row] * rows.x[0][row] / kPi;
    return rows.radiance[row] - base * saturate(1.0 - weight * lobe[1][row / 3]);
  };
  slab::Rgb colour{};
  double size = 0.0;
  for (std::size_t row = 0; row < rows.radiance.size(); ++row) {
    colour[row % 3] += rest(row) * lobe[0][row / 3];
    size += square(lobe[0][row / 3]) / 3.0;
  }
  double& brightest = *std::ranges::max_element(colour);
  for (double& channel : colour) {
    channel = clamp(channel / max(size, 1e-30), 0.0, weight);
  }
  brightest = is_gltf ? weight : brightest;
  double error = 0.0;
  double total = 1e-30;
  for (std::size_t row = 0; row < rows.radiance.size(); ++row) {
    error += square(rest(row) - colour[row % 3] * lobe[0][row / 3]) - rows.variance[row];
    total += square(rows.radiance[row]);
  }
  for (double& channel : colour) {
    channel /= is_gltf ? 1.0 : max(weight, 1e-30);
  }
  return {is_gltf ? 1.0 : weight, colour, 0.0, safe_sqrt(error / total)};
}

}  // namespace

SheenSettings nearest_sheen(const Material& material, const slab::Rgb& albedo,
                            const slab::Rgb& base_albedo, SheenStandard standard) {
  const Fibres fibres = fibres_of(validated(material), Phase::sggx);
  const slab::Fibres layer{min(fibres.density, slab::kDepths.high), fibres.shape, albedo,
                           fibres.tilt};
  Random random(1);
  std::vector<slab::Shot> shots(256);
  std::ranges::generate(shots, [&] { return random_shot(layer, base_albedo, 0.08, random); });
  const TracedRows rows = traced_rows(shots, {4 * kSheenPaths});

  const bool is_gltf = standard == SheenStandard::gltf;
  SheenSettings best{.relative_error = kInfinity};
  for (const double roughness : linspace(0.1, 1.0, 19)) {
    const SheenLobe lobe = is_gltf ? gltf_lobe(rows, roughness) : openpbr_lobe(shots, roughness);
    for (const double root : linspace(0.0, 1.0, 101)) {
      const SheenSettings next = best_colour(rows, lobe, root * root, is_gltf);
      if (next.relative_error < best.relative_error) {
        best = next;
        best.roughness = roughness;
      }
    }
  }
  return best;
}

}  // namespace shadefit::fuzz
