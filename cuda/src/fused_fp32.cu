#include "fused_launch.cuh"
#include "fused_lstm.hpp"
#include "resident_matrix.cuh"

namespace gatework::cuda {

bool can_fuse_fp32(const Card& card, int hidden) {
  constexpr std::size_t needed = std::max(sizeof(BlockMemory<ResidentMatrix<128, false>>),
                                          sizeof(BlockMemory<ResidentMatrix<128, true>>));
  return hidden <= 96 || (hidden <= 128 && needed <= card.shared_bytes);
}

void run_fused_fp32(Stream& stream, const LstmForward& job, Buffer& scratch) {
  launch_smallest<ResidentMatrix, 32, 64, 96, 128>(stream, job, scratch);
}

void run_fused_fp32(Stream& stream, const LstmBackward& job, Buffer& scratch) {
  launch_smallest<ResidentMatrix, 32, 64, 96, 128>(stream, job, scratch);
}

}  // namespace gatework::cuda
