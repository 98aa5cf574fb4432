#include <nlohmann/json.hpp>

#include "gatework/io/evaluation.hpp"

namespace gatework {

Scorecard Scorecard::of(const Evaluation& scored, bool on_test_rows) {
  const ConfusionMatrix& confusion = scored.confusion();
  return {confusion.total(), confusion.accuracy(), confusion.majority_rate(), on_test_rows,
          scored.gaps()};
}

std::optional<Scorecard> Scorecard::read(const SafetensorsFile& file) try {
  if (file.metadata("scorecard").empty()) return std::nullopt;
  const nlohmann::json card = nlohmann::json::parse(file.metadata("scorecard"));
  const std::vector<std::string> none;
  return Scorecard{card.at("rows"),
                   card.at("accuracy"),
                   card.at("majority_rate"),
                   card.at("on_test_rows"),
                   {card.value("without_rows", none), card.value("never_predicted", none)}};
} catch (const nlohmann::json::exception&) {
  file.fail("its scorecard cannot be read");
}

void Scorecard::write(SafetensorsWriter& writer) const {
  const nlohmann::json card = {{"rows", rows},
                               {"accuracy", accuracy},
                               {"majority_rate", majority_rate},
                               {"on_test_rows", on_test_rows},
                               {"without_rows", gaps.without_rows},
                               {"never_predicted", gaps.never_predicted}};
  writer.set_metadata("scorecard", card.dump());
}

}  // namespace gatework
