// The command line's grammar and help.
#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "flags.hpp"
#include "gatework/io/printable.hpp"

namespace gatework::cli {
namespace {

void describe(CLI::App& app, Train& train) {
  app.add_option("-o,--output", train.model, "Where to write the model")
      ->required()
      ->type_name("MODEL");
  add_recipe_flags(app, train.recipe);
  add_training_flags(app, train.data, train.recipe);
  app.add_flag("--resume", train.resume, "Go on from MODEL.checkpoint, after an interruption");
  add_trial_flags(app, train.data, train.recipe, train.compute, train.output);
  add_series_flags(app, train);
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

void describe(CLI::App& app, Compare& compare) {
  app.add_option("--recipes", compare.recipes,
                 "Names, files or `blend` (default: all that need no download, and the blend)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A[,B]");
  add_name(app, "-o,--output", compare.model, "Saves the winner on the validation rows")
      ->type_name("MODEL");
  add_set_flag(app, compare.recipe);
  add_training_flags(app, compare.data, compare.recipe);
  add_trial_flags(app, compare.data, compare.recipe, compare.compute, compare.output);
}

void describe(CLI::App& app, Profile& profile) {
  add_recipe_flags(app, profile.recipe);
  add_training_flags(app, profile.data, profile.recipe);
  app.add_option("--tokens", profile.tokens, "About how many to train on (default: 150,000)")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->type_name("N");
  add_name(app, "--trace", profile.trace, "Also write a timeline that Perfetto opens")
      ->type_name("FILE.json");
  add_read_flags(app, profile.data.options, true);
  add_compute_flags(app, profile.compute);
  add_output_flags(app, profile.output);
}

void add_model_argument(CLI::App& app, std::string& model) {
  app.add_option("MODEL", model, "A file that `train` wrote")->required()->type_name("");
}

void describe_model_run(CLI::App& app, ModelRun& command) {
  add_moved_encoder_flag(app, command.encoder);
  add_compute_flags(app, command.compute);
  add_output_flags(app, command.output);
}

void describe(CLI::App& app, Eval& eval) {
  add_model_argument(app, eval.model);
  app.add_option("DATA", eval.data, data_help)->type_name("")->required();
  add_read_flags(app, eval.read, true);
  describe_model_run(app, eval);
  add_page_flag(app, "--report", eval.output);
}

void describe_text_run(CLI::App& app, TextRun& command) {
  add_model_argument(app, command.model);
  CLI::Option* data = app.add_option("DATA", command.data, data_help)->type_name("");
  app.add_option("--input", command.inputs,
                 "One text; or give it once for each of the model's columns")
      ->allow_extra_args(false)
      ->type_name("TEXT")
      ->excludes(data);
  app.parse_complete_callback([&command] {
    if (command.data.empty() && command.inputs.empty()) {
      throw CLI::RequiredError("DATA, - or --input TEXT");
    }
  });
  add_read_flags(app, command.read, false);
  describe_model_run(app, command);
}

void describe(CLI::App& app, Predict& predict) {
  describe_text_run(app, predict);
  app.add_flag("--explain", predict.explain, "Also show the words that pushed each way");
}

void describe(CLI::App& app, Generate& generate) {
  add_model_argument(app, generate.model);
  app.add_option("--input", generate.input, "The text to continue, which is printed first")
      ->type_name("TEXT");
  app.add_option("--length", generate.sampling.length, "The characters to add (default: 500)")
      ->check(CLI::Range(Index{0}, Index{1} << 50).description(""))
      ->type_name("N");
  app.add_option("--temperature", generate.sampling.temperature,
                 "Lower is more cautious, and 0 always takes the likeliest (default: 0.8)")
      ->check(CLI::Range(0.0, 1000.0).description(""))
      ->type_name("T");
  app.add_option("--seed", generate.seed, "Repeats a text (default: a new one each time)")
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{UINT32_MAX}).description(""))
      ->type_name("N");
  add_compute_flags(app, generate.compute);
  add_output_flags(app, generate.output);
}

void describe(CLI::App& app, Inspect& inspect) {
  describe_text_run(app, inspect);
  add_page_flag(app, "-o,--output", inspect.output);
}

void describe(CLI::App& app, Serve& serve) {
  add_model_argument(app, serve.model);
  add_name(app, "--host", serve.host,
           "The address to listen on (default: 127.0.0.1, this machine only)")
      ->type_name("ADDRESS");
  app.add_option("--port", serve.port, "0 takes any that is free (default: 8080)")
      ->check(CLI::Range(0, 65'535).description(""))
      ->type_name("N");
  describe_model_run(app, serve);
}

void describe(CLI::App& app, Export& command) {
  add_model_argument(app, command.model);
  app.add_option(
         "-o,--output", command.destination,
         "FILE.onnx for the whole network, or FILE.safetensors for PyTorch's nn.LSTM, GRU or RNN")
      ->required()
      ->type_name("FILE");
  add_output_flags(app, command.output);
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
  CLI::Option* hidden = add_sizes("--hidden", bench.hidden, "Hidden sizes (default: 128)");
  CLI::Option* lengths =
      add_sizes("--lengths", bench.lengths, "Or one batch's exact lengths; may be repeated")
          ->excludes(batch)
          ->excludes(steps);
  CLI::Option* cells = app.add_option("--cell", bench.cells, "Of lstm, gru and rnn (default: lstm)")
                           ->delimiter(',')
                           ->check(CLI::IsMember(cell_names).description(""))
                           ->type_name("NAME[,NAME]");
  app.add_option("--compare", bench.other_machine,
                 "Or the sizes of another machine's --json result, to show beside this CPU's")
      ->excludes(batch, steps, hidden, lengths, cells)
      ->type_name("FILE.json");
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
  add_moved_encoder_flag(app, info.encoder);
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
  add_command<Train>(app, "train", "Trains a model on labelled texts, a series or plain text",
                     chosen);
  add_command<Eval>(app, "eval", "Scores a model on data", chosen);
  add_command<Predict>(app, "predict", "Labels texts or sequences, or forecasts a series", chosen);
  add_command<Generate>(app, "generate", "Writes text with a language model", chosen);
  add_command<Explore>(app, "explore", "Describes labelled texts, and finds their shortcuts",
                       chosen);
  add_command<Compare>(app, "compare", "Trains several recipes, and scores them side by side",
                       chosen);
  add_command<Inspect>(app, "inspect", "Shows a network's gates on a text, or its units' habits",
                       chosen);
  add_command<Profile>(app, "profile", "Shows where training spends its time and memory", chosen);
  add_command<Bench>(app, "bench", "Times a recurrent layer on the CPU and the GPU", chosen);
  add_command<Serve>(app, "serve", "Serves a model as a web page and a JSON API", chosen);
  add_command<Export>(app, "export", "Writes a model as ONNX, or its recurrent layers for PyTorch",
                      chosen);
  add_command<Info>(app, "info", "Describes a model, or this machine", chosen);
  add_command<Recipes>(app, "recipes", "Lists the built-in recipes, or prints one", chosen);

  const auto refuse = [&app](const char* problem) {
    const std::vector<CLI::App*> used = app.get_subcommands();
    fmt::print(stderr, "gatework: {}\nSee `gatework {}--help`.\n", printable(problem),
               used.empty() ? "" : used.front()->get_name() + " ");
    return Finished{2};
  };
  // Those who know pandas or Spark name the character after --escape, though there is only one.
  std::vector<const char*> words(arguments, arguments + count);
  const auto names_escape = [](std::string_view flag, std::string_view word) {
    return flag == "--escape" && word == "\\";
  };
  if (const auto flag = std::ranges::adjacent_find(words, names_escape); flag != words.end()) {
    words.erase(flag + 1);
  }
  try {
    app.parse(static_cast<int>(words.size()), words.data());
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
