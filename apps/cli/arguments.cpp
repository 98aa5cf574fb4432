// The command line's grammar and help.
#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "commands.hpp"
#include "gatework/nlp/printable.hpp"

namespace gatework::cli {
namespace {

constexpr const char* data_help = "Files, folders, - for standard input, or LABEL=FILE";

void add_read_flags(CLI::App& app, ReadOptions& read, bool reads_labels) {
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
  app.add_flag("--lines", read.table.lines, "Each line is one text")->group(group);
  app.add_flag("--skip-bad-rows", read.skip_bad_rows, "Count broken rows and go on")->group(group);
}

// An option whose values are the names of an enumeration's, or else `neither` if there is one.
template <class Enum>
CLI::Option* add_choice(CLI::App& app, const char* flag, std::optional<Enum>& target,
                        std::vector<Enum> choices, const char* neither, const char* help) {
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

void add_threads_flag(CLI::App& app, int& threads) {
  app.add_option("--threads", threads, "CPU threads (default: all that are available)")
      ->check(CLI::Range(1, max_threads).description(""))
      ->type_name("N")
      ->group("Computing");
}

void add_compute_flags(CLI::App& app, ComputeFlags& compute) {
  const char* group = "Computing";
  add_choice(app, "--device", compute.device, {Device::cpu, Device::cuda}, "auto",
             "auto uses a GPU if there is one")
      ->group(group);
  add_choice(app, "--kernels", compute.schedule, {Schedule::fused, Schedule::stepwise}, nullptr,
             "The fast schedule, or the textbook one")
      ->group(group);
  add_threads_flag(app, compute.threads);
  app.add_flag("--tf32", compute.tf32, "On a GPU, faster products with inputs rounded to 10 bits")
      ->group(group);
}

void add_output_flags(CLI::App& app, OutputFlags& output) {
  app.add_flag("--json", output.json, "Print results as JSON")->group("Output");
  app.add_flag("-q,--quiet", output.quiet, "Print results and warnings, but no progress")
      ->group("Output");
}

void add_page_flag(CLI::App& app, const char* flag, OutputFlags& output) {
  app.add_option(flag, output.page, "Also write a self-contained web page")
      ->type_name("FILE.html")
      ->group("Output");
}

// A flag that is short for --set.
void add_number_flag(CLI::App& app, RecipeFlags& recipe, const char* flag, const char* key,
                     std::int64_t lowest, const char* help) {
  const auto change = [&recipe, key](std::int64_t value) {
    recipe.changes.push_back(fmt::format("{}={}", key, value));
  };
  app.add_option_function<std::int64_t>(flag, change, help)
      ->check(CLI::Range(lowest, std::int64_t{INT32_MAX}).description(""))
      ->type_name("N");
}

void add_recipe_flags(CLI::App& app, RecipeFlags& recipe) {
  app.add_option("--recipe", recipe.name, "See `gatework recipes` (default: default)")
      ->type_name("NAME|FILE.toml");
  app.add_option("--set", recipe.changes, "Changes the recipe, as in lstm1.hidden=64")
      ->allow_extra_args(false)
      ->type_name("KEY=VALUE");
}

void add_shortcut_flags(CLI::App& app, RecipeFlags& recipe) {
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

void add_held_out_flags(CLI::App& app, const std::string& flag, const std::string& part,
                        std::vector<std::string>& sources, double& fraction) {
  CLI::Option* given = app.add_option(flag, sources, part + " data; may be repeated")
                           ->allow_extra_args(false)
                           ->type_name("DATA");
  app.add_option(flag + "-fraction", fraction,
                 "Or the share to hold out (default: 0.1; 0 for none)")
      ->check(CLI::Range(0.0, 1.0).description(""))
      ->type_name("F")
      ->excludes(given);
}

void describe(CLI::App& app, Train& train) {
  app.add_option("DATA", train.data.train, data_help)->required()->type_name("");
  app.add_option("-o,--output", train.model, "Where to write the model")
      ->required()
      ->type_name("MODEL");
  RecipeFlags& recipe = train.recipe;
  add_recipe_flags(app, recipe);
  add_number_flag(app, recipe, "--epochs", "training.epochs", 1,
                  "Passes over the training rows, unless it stops early");
  add_number_flag(app, recipe, "--batch-size", "training.batch_size", 1, "Rows in each step");
  add_number_flag(app, recipe, "--seed", "training.seed", 0,
                  "For the split, the weights and the batches (default: 1)");
  app.add_option("--vectors", train.data.vectors,
                 "Word vectors: GloVe, word2vec text or fastText .vec")
      ->check([](const std::string& path) { return path.empty() ? "the name is empty" : ""; })
      ->type_name("FILE");
  app.add_flag("--resume", train.resume, "Go on from MODEL.checkpoint, after an interruption");
  add_held_out_flags(app, "--valid", "Validation", train.data.valid, train.data.valid_fraction);
  add_held_out_flags(app, "--test", "Test", train.data.test, train.data.test_fraction);
  add_shortcut_flags(app, recipe);
  app.add_option("--split-by", train.data.options.split_by,
                 "Keeps rows with one value on one side of a split")
      ->type_name("COLUMN")
      ->group("Avoiding shortcuts");
  add_read_flags(app, train.data.options, true);
  add_compute_flags(app, train.compute);
  add_page_flag(app, "--report", train.output);
  add_output_flags(app, train.output);
}

void describe(CLI::App& app, Explore& explore) {
  app.add_option("DATA", explore.data, data_help)->required()->type_name("");
  add_recipe_flags(app, explore.recipe);
  add_number_flag(app, explore.recipe, "--seed", "training.seed", 0,
                  "For the rows that the audit holds out (default: 1)");
  add_shortcut_flags(app, explore.recipe);
  add_threads_flag(app, explore.threads);
  add_read_flags(app, explore.read, true);
  add_page_flag(app, "-o,--output", explore.output);
  add_output_flags(app, explore.output);
}

// Returns the option DATA.
CLI::Option* describe_model_run(CLI::App& app, ModelRun& command, bool reads_labels) {
  app.add_option("MODEL", command.model, "A file that `train` wrote")->required()->type_name("");
  CLI::Option* data = app.add_option("DATA", command.data, data_help)->type_name("");
  add_read_flags(app, command.read, reads_labels);
  add_compute_flags(app, command.compute);
  add_output_flags(app, command.output);
  return data;
}

void describe(CLI::App& app, Eval& eval) {
  describe_model_run(app, eval, true)->required();
  add_page_flag(app, "--report", eval.output);
}

void describe(CLI::App& app, Predict& predict) {
  CLI::Option* data = describe_model_run(app, predict, false);
  app.add_option("--input", predict.inputs,
                 "One text; or give it once for each of the model's columns")
      ->allow_extra_args(false)
      ->type_name("TEXT")
      ->excludes(data);
  app.parse_complete_callback([&predict] {
    if (predict.data.empty() && predict.inputs.empty()) {
      throw CLI::RequiredError("DATA, - or --input TEXT");
    }
  });
}

void describe(CLI::App& app, Bench& bench) {
  const auto add_sizes = [&app](const char* flag, auto& sizes, const char* help) {
    return app.add_option(flag, sizes, help)
        ->delimiter(',')
        ->check(CLI::Range(1, 1'000'000).description(""))
        ->type_name("N[,N]");
  };
  CLI::Option* batch = add_sizes("--batch", bench.batches, "Sequences in the batch (default: 64)");
  CLI::Option* steps =
      add_sizes("--steps", bench.steps, "Their length, and ragged ones' mean (default: 50)");
  add_sizes("--hidden", bench.hidden, "Hidden sizes (default: 128)");
  add_sizes("--lengths", bench.lengths, "Or one batch's exact lengths; may be repeated")
      ->excludes(batch)
      ->excludes(steps);
  app.add_option("--seconds", bench.seconds, "For each timing (default: 0.1)")
      ->check(CLI::Range(0.0, 3600.0).description(""))
      ->type_name("S");
  app.footer(
      "With no sizes, it sweeps each in turn. Otherwise it times every combination of those "
      "given.");
  add_compute_flags(app, bench.compute);
  add_page_flag(app, "--report", bench.output);
  add_output_flags(app, bench.output);
}

void describe(CLI::App& app, Info& info) {
  app.add_option("MODEL", info.model, "Without one, describes this machine")->type_name("");
  add_output_flags(app, info.output);
}

void describe(CLI::App& app, Recipes& recipes) {
  app.add_option("NAME", recipes.name, "Prints this one as TOML, to save and edit")->type_name("");
}

// For a POSIX shell.
std::string quote(const std::vector<std::string>& arguments) {
  std::string line = "gatework";
  for (const std::string& argument : arguments) {
    const auto is_plain = [](unsigned char c) {
      return std::isalnum(c) != 0 || std::strchr("-_=./,+:", c) != nullptr;
    };
    const bool plain = !argument.empty() && std::ranges::all_of(argument, is_plain);
    line += plain ? " " + argument
                  : " '" + CLI::detail::find_and_replace(argument, "'", R"('\'')") + "'";
  }
  return line;
}

template <class Verb>
void add_command(CLI::App& app, const char* name, const char* help, Command& chosen) {
  const auto verb = std::make_shared<Verb>();
  CLI::App& command = *app.add_subcommand(name, help)->group("Commands");
  describe(command, *verb);
  command.final_callback([verb, &chosen] { chosen = *verb; });
}

}  // namespace

Command parse_arguments(int count, const char* const* arguments) {
  CLI::App app("gatework: an LSTM engine, and a news classifier that judges style, not truth.",
               "gatework");
  app.set_version_flag("--version", "gatework " GATEWORK_VERSION);
  app.get_formatter()->column_width(32);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.require_subcommand(0, 1);
  Command chosen = Finished{2};
  add_command<Train>(app, "train", "Trains a classifier on labelled texts", chosen);
  add_command<Eval>(app, "eval", "Scores a model on labelled texts", chosen);
  add_command<Predict>(app, "predict", "Labels texts", chosen);
  add_command<Explore>(app, "explore", "Describes labelled texts, and finds their shortcuts",
                       chosen);
  add_command<Bench>(app, "bench", "Times an LSTM layer on the CPU and the GPU", chosen);
  add_command<Info>(app, "info", "Describes a model, or this machine", chosen);
  add_command<Recipes>(app, "recipes", "Lists the built-in recipes, or prints one", chosen);

  const auto refuse = [&app](const char* problem) {
    const std::vector<CLI::App*> used = app.get_subcommands();
    fmt::print(stderr, "gatework: {}\nSee `gatework {}--help`.\n", printable(problem),
               used.empty() ? "" : used.front()->get_name() + " ");
    return Finished{2};
  };
  try {
    app.parse(count, arguments);
  } catch (const CLI::Success& request) {
    return Finished{app.exit(request)};
  } catch (const std::runtime_error& error) {
    return refuse(error.what());
  }
  if (std::holds_alternative<Finished>(chosen)) fmt::print(stderr, "{}", app.help());
  const auto note_command_line = [&](auto& verb) {
    if constexpr (requires { verb.output; })
      verb.output.command_line = quote({arguments + 1, arguments + count});
  };
  std::visit(note_command_line, chosen);
  return chosen;
}

}  // namespace gatework::cli
