// The groups of flags that several commands share. It is a header, for arguments.cpp alone, because
// each file that includes CLI11 is slow to compile.
#pragma once

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "commands.hpp"
#include "gatework/series/forecast_data.hpp"

namespace gatework::cli {

constexpr const char* data_help = "Files, folders, - for standard input, or LABEL=FILE";

inline void add_read_flags(CLI::App& app, ReadOptions& read, bool reads_labels) {
  const char* group = "Reading data";
  app.add_option("--text", read.text, "The text columns, by name or by number from 1")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("COLUMN[,COLUMN]")
      ->group(group);
  if (reads_labels) {
    app.add_option("--label", read.label, "The label column")->type_name("COLUMN")->group(group);
    const auto set_map = [&read](const std::string& text) {
      read.label_map = parse_label_map(text);
    };
    app.add_option_function<std::string>("--label-map", set_map, "Renames or merges classes")
        ->type_name("0=real,1=fake")
        ->group(group);
    app.add_option("--drop-label", read.drop_labels, "Leaves out the rows with these labels")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("LABEL[,LABEL]")
        ->group(group);
  }
  app.add_option("--delimiter", read.table.delimiter, "One character, or tab (default: detected)")
      ->type_name("C")
      ->group(group);
  app.add_option("--encoding", read.table.encoding, "As iconv names it (default: UTF-8)")
      ->type_name("NAME")
      ->group(group);
  app.add_flag_callback(
         "--no-header", [&read] { read.table.header = false; }, "The first row is data")
      ->group(group);
  app.add_flag_callback(
         "--no-quoting", [&read] { read.table.quoting = false; }, "Quotes are ordinary characters")
      ->group(group);
  app.add_flag("--escape", read.table.escape, "A backslash makes a quote or a delimiter ordinary")
      ->group(group);
  app.add_flag("--lines", read.table.lines, "Each line is one text")->group(group);
  app.add_flag("--skip-bad-rows", read.skip_bad_rows, "Count broken rows and go on")->group(group);
}

// An option whose values are the names of an enumeration's, or else `neither` if there is one.
template <class Enum>
CLI::Option* add_choice(CLI::App& app, const char* flag, std::optional<Enum>& target,
                        const std::vector<Enum>& choices, const char* neither, const char* help) {
  std::vector<std::string> names;
  if (neither != nullptr) names.emplace_back(neither);
  for (const Enum choice : choices) names.emplace_back(name_of(choice));
  const auto choose = [&target, choices](const std::string& name) {
    for (const Enum choice : choices) {
      if (name == name_of(choice)) target = choice;
    }
  };
  return app.add_option_function<std::string>(flag, choose, help)
      ->check(CLI::IsMember(names).description(""))
      ->type_name(fmt::to_string(fmt::join(names, "|")));
}

inline void add_threads_flag(CLI::App& app, int& threads) {
  app.add_option("--threads", threads, "CPU threads (default: all that are available)")
      ->check(CLI::Range(1, max_threads).description(""))
      ->type_name("N")
      ->group("Computing");
}

inline void add_compute_flags(CLI::App& app, ComputeFlags& compute) {
  const char* group = "Computing";
  add_choice(app, "--device", compute.device, {Device::cpu, Device::cuda}, "auto",
             "auto uses a GPU for a large job, if there is one that works")
      ->group(group);
  add_choice(app, "--kernels", compute.schedule, {Schedule::fused, Schedule::stepwise}, nullptr,
             "The fast schedule, or the textbook one")
      ->group(group);
  add_choice(app, "--precision", compute.precision,
             {Precision::fp32, Precision::mixed, Precision::int8}, nullptr,
             "Of the matrix products; int8 is for prediction (default: the recipe's)")
      ->group(group);
  add_threads_flag(app, compute.threads);
  app.add_flag("--tf32", compute.tf32, "On a GPU, faster products with inputs rounded to 10 bits")
      ->group(group);
}

inline void add_output_flags(CLI::App& app, OutputFlags& output) {
  app.add_flag("--json", output.json, "Print results as JSON")->group("Output");
  app.add_flag("-q,--quiet", output.quiet, "Print results and warnings, but no progress")
      ->group("Output");
}

inline void add_page_flag(CLI::App& app, const char* flag, OutputFlags& output) {
  app.add_option(flag, output.page, "Also write a self-contained web page")
      ->type_name("FILE.html")
      ->group("Output");
}

// A flag that is short for --set.
inline void add_number_flag(CLI::App& app, RecipeFlags& recipe, const char* flag, const char* key,
                            std::int64_t lowest, const char* help) {
  const auto change = [&recipe, key](std::int64_t value) {
    recipe.changes.push_back(fmt::format("{}={}", key, value));
  };
  app.add_option_function<std::int64_t>(flag, change, help)
      ->check(CLI::Range(lowest, std::int64_t{INT32_MAX}).description(""))
      ->type_name("N");
}

inline void add_set_flag(CLI::App& app, RecipeFlags& recipe) {
  app.add_option("--set", recipe.changes, "Changes the recipe, as in lstm1.hidden=64")
      ->allow_extra_args(false)
      ->type_name("KEY=VALUE");
}

inline void add_recipe_flags(CLI::App& app, RecipeFlags& recipe) {
  app.add_option("--recipe", recipe.name, "See `gatework recipes` (default: default)")
      ->type_name("NAME|FILE.toml");
  add_set_flag(app, recipe);
}

inline CLI::Option* add_name(CLI::App& app, const char* flag, std::string& name, const char* help) {
  return app.add_option(flag, name, help)->check([](const std::string& given) {
    return given.empty() ? "the name is empty" : "";
  });
}

inline void add_shortcut_flags(CLI::App& app, RecipeFlags& recipe) {
  const char* group = "Avoiding shortcuts";
  const auto add_list = [&](const char* flag, const char* key, const char* help) {
    const auto change = [&recipe, key](const std::vector<std::string>& entries) {
      for (const std::string& entry : entries)
        recipe.changes.push_back(fmt::format("{}={}", key, entry));
    };
    return app.add_option_function<std::vector<std::string>>(flag, change, help)
        ->allow_extra_args(false)
        ->group(group);
  };
  add_list("--strip", "text.strip", "Removes its matches from every text; may be repeated")
      ->type_name("REGEX");
  add_list("--drop-words", "text.drop_words", "Removes these words, in any case")
      ->delimiter(',')
      ->type_name("WORD[,WORD]");
  app.add_option("--drop-list", recipe.drop_lists, "The same, with a word on each line")
      ->allow_extra_args(false)
      ->type_name("FILE")
      ->group(group);
}

inline void add_held_out_flags(CLI::App& app, const std::string& flag, const std::string& part,
                               std::vector<std::string>& sources, std::optional<double>& fraction) {
  CLI::Option* given = app.add_option(flag, sources, part + " data; may be repeated")
                           ->allow_extra_args(false)
                           ->type_name("DATA");
  app.add_option(flag + "-fraction", fraction,
                 "Or the share to hold out (default: the recipe's, mostly 0.1; 0 for none)")
      ->check(CLI::Range(0.0, 1.0).description(""))
      ->type_name("F")
      ->excludes(given);
}

// For the commands that train.
inline void add_training_flags(CLI::App& app, DataSources& data, RecipeFlags& recipe) {
  app.add_option("DATA", data.train, data_help)->required()->type_name("");
  add_number_flag(app, recipe, "--batch-size", "training.batch_size", 1, "Rows in each step");
  add_number_flag(app, recipe, "--seed", "training.seed", 0,
                  "For the split, the weights and the batches (default: 1)");
  add_name(app, "--vectors", data.vectors, "Word vectors: GloVe, word2vec text or fastText .vec")
      ->type_name("FILE");
  add_name(app, "--encoder", recipe.encoder,
           "A BERT or DistilBERT: a folder, or its name at Hugging Face")
      ->type_name("NAME|DIR");
}

// For those that also score what they train.
inline void add_trial_flags(CLI::App& app, DataSources& data, RecipeFlags& recipe,
                            ComputeFlags& compute, OutputFlags& output) {
  add_number_flag(app, recipe, "--epochs", "training.epochs", 1,
                  "Passes over the training rows, unless it stops early");
  add_held_out_flags(app, "--valid", "Validation", data.valid, data.valid_fraction);
  add_held_out_flags(app, "--test", "Test", data.test, data.test_fraction);
  add_shortcut_flags(app, recipe);
  app.add_option("--split-by", data.options.split_by,
                 "Keeps rows with one value on one side of a split")
      ->type_name("COLUMN")
      ->group("Avoiding shortcuts");
  add_read_flags(app, data.options, true);
  add_compute_flags(app, compute);
  app.get_option("--precision")->each([&recipe](const std::string& name) {
    recipe.changes.push_back("training.precision=" + name);  // so that the model keeps it
  });
  add_page_flag(app, "--report", output);
  add_output_flags(app, output);
}

inline void add_series_flags(CLI::App& app, Train& train) {
  const auto add = [&](const std::string& key, const char* type, const char* help) {
    const auto note = [&train, key](const std::vector<std::string>& values) {
      for (const std::string& value : values) train.series_keys.emplace_back(key, value);
    };
    return app.add_option_function<std::vector<std::string>>("--" + key, note, help)
        ->allow_extra_args(false)
        ->type_name(type)
        ->group("Series of numbers, with --recipe forecast or sequences");
  };
  const CLI::Validator steps = CLI::Range(1, most_forecast_steps).description("");
  add("target", "COLUMN[,COLUMN]", "The columns to forecast")->delimiter(',');
  add("horizon", "N", "The steps to look ahead")->check(steps);
  add("window", "N", "The steps to look back (default: chosen from the data)")->check(steps);
  add("time", "COLUMN[,COLUMN]", "The time, or none (default: found)")->delimiter(',');
  add("group", "COLUMN", "Names each row's series or sequence")->expected(1);
  add("features", "COLUMN[,COLUMN]", "Other inputs (default: none to forecast, all to classify)")
      ->delimiter(',');
  app.parse_complete_callback([&app, &train] {
    if (app.count("--recipe") == 0 && app.count("--horizon") + app.count("--target") > 0)
      train.recipe.name = "forecast";
  });
}

inline void add_moved_encoder_flag(CLI::App& app, std::string& encoder) {
  add_name(app, "--encoder", encoder,
           "Where the model's encoder is now, if it has one and it has moved")
      ->type_name("NAME|DIR");
}

}  // namespace gatework::cli
