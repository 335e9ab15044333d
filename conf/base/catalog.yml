# Every file and every MLflow entry that a run reads or writes. ${setting:a.b} is a parameter.

_layers:
  - &raw {kedro-viz: {layer: raw data}}
  - &typed {kedro-viz: {layer: typed data}}
  - &split {kedro-viz: {layer: split}}
  - &models {kedro-viz: {layer: candidates}}
  - &evaluation {kedro-viz: {layer: evaluation}}
  - &reporting {kedro-viz: {layer: reporting}}
  - &registry {kedro-viz: {layer: registry}}
  - &use {kedro-viz: {layer: in use}}

_logins: &logins
  storage: {credentials: storage}
  database: {credentials: database}

_user_table: &user_table
  type: assay.datasets.user_tables.UserTable
  reading: ${setting:reading}
  logins: *logins
  metadata: *raw

_example_table: &example_table
  type: assay.datasets.user_tables.ExampleTable
  recipe: ${setting:data_generation.recipe}
  unless: ${setting:table.path}
  metadata: *raw

_store: &store
  path: mlflow
  uri: ${setting:tracking.uri}
  credentials: mlflow

# What passes between two nodes of one stage stays in memory, uncopied.
_in_memory: &in_memory
  type: MemoryDataset
  copy_mode: assign

# The parameters, with the layers that they came from.
run_settings:
  <<: *in_memory
  data: ${run_settings:}

# Raw data

example_table:
  <<: *example_table
  paths:
    weld_line: data/01_raw/weld_inspections.csv
    textbook: data/01_raw/weld_inspections.csv
    weld_cell: data/01_raw/weld_process.csv

example_lab:
  <<: *example_table
  paths: {weld_cell: data/01_raw/weld_lab.csv}

example_curves:
  <<: *example_table
  paths: {weld_cell: data/01_raw/weld_currents.csv}
  long_form: true

own_table:
  <<: *user_table
  path: ${setting:table.path}
  query: ${setting:table.query}
  long_form: ${setting:ingestion.per}

own_test_table:
  <<: *user_table
  path: ${setting:table.test_path}
  long_form: ${setting:ingestion.per}

own_joins:
  <<: *user_table
  type: assay.datasets.user_tables.UserTables
  path: ${setting:table.joins}
  is_attached: true

own_curves:
  <<: *user_table
  path: ${setting:table.curves}
  is_attached: true
  long_form: true

# Typed and split

given_tables: {<<: *in_memory, metadata: *raw}
ingestion_settings: {<<: *in_memory, metadata: *raw}
parts: {<<: *in_memory, metadata: *typed}
joined_parts: {<<: *in_memory, metadata: *typed}
linked_parts: {<<: *in_memory, metadata: *typed}
typed_parts: {<<: *in_memory, metadata: *typed}

part_curves:
  type: assay.datasets.files.StoredObject
  filepath: data/02_intermediate/part_curves.assay
  metadata: *typed

typed_table:
  type: assay.datasets.files.StoredRows
  filepath: data/02_intermediate/typed_table.assay
  metadata: {kedro-viz: {layer: typed data, preview_args: {shown: rows}}}

input_schema:
  type: assay.datasets.files.JsonFile
  filepath: data/02_intermediate/input_schema.json
  metadata: *split

own_rows: {<<: *in_memory, metadata: *typed}
provisional_train_rows: {<<: *in_memory, metadata: *typed}

challenge_result:
  type: assay.datasets.files.StoredObject
  filepath: data/03_primary/challenge.assay
  metadata: *typed

rival_splits:
  type: assay.datasets.files.CsvFile
  filepath: data/03_primary/rival_splits.csv
  metadata: *typed

split_table:
  type: assay.datasets.files.CsvFile
  filepath: data/03_primary/split.csv
  metadata: *split

split_audit:
  type: assay.datasets.files.CsvFile
  filepath: data/03_primary/split_audit.csv
  metadata: *split

data_review:
  type: assay.datasets.files.StoredRows
  filepath: data/03_primary/data_review.assay
  metadata: {kedro-viz: {layer: split, preview_args: {shown: profile}}}

train_rows:
  type: assay.datasets.files.StoredRows
  filepath: data/05_model_input/train_rows.assay
  metadata: {kedro-viz: {layer: split, preview_args: {shown: table.rows}}}

test_rows:
  type: assay.datasets.files.StoredRows
  filepath: data/05_model_input/test_rows.assay
  metadata: {kedro-viz: {layer: split, preview_args: {shown: table.rows}}}

split: {<<: *in_memory, metadata: *split}
leaks: {<<: *in_memory, metadata: *split}
split_train_rows: {<<: *in_memory, metadata: *split}
split_test_rows: {<<: *in_memory, metadata: *split}
history_spans: {<<: *in_memory, metadata: *split}
history_findings: {<<: *in_memory, metadata: *split}
history_features: {<<: *in_memory, metadata: *split}

# Candidates

named_candidates: {<<: *in_memory, metadata: *models}
plan: {<<: *in_memory, metadata: *models}
plan_log: {<<: *in_memory, metadata: *models}
tuning_settings: {<<: *in_memory, metadata: *models}

metric:
  type: assay.datasets.files.JsonFile
  filepath: data/06_models/metric.json
  metadata: *models

fitter:
  type: assay.datasets.fit_resources.FitterDataset
  path: data/06_models/cache
  compute: ${setting:compute}

torchrun_candidate:
  type: assay.datasets.fit_resources.OutsideCandidates
  filepath: data/06_models/torchrun.assay

tensorboard_logs:
  type: assay.datasets.fit_resources.TensorBoardLogs
  filepath: data/06_models/tensorboard
  metadata: *models

trials:
  type: assay.datasets.files.CsvFile
  filepath: data/06_models/trials.csv
  metadata: *models

leaderboard:
  type: assay.datasets.files.CsvFile
  filepath: data/06_models/leaderboard.csv
  metadata: *models

candidates:
  type: assay.datasets.files.StoredObject
  filepath: data/06_models/candidates.assay
  metadata: *models

tuning_result:
  type: assay.datasets.files.StoredObject
  filepath: data/06_models/tuning_result.assay
  metadata: *models

chosen:
  type: assay.datasets.files.StoredObject
  filepath: data/06_models/chosen.assay
  metadata: *models

selection:
  type: assay.datasets.files.StoredObject
  filepath: data/06_models/selection.assay
  metadata: *models

predictor:
  type: assay.datasets.files.StoredObject
  filepath: data/06_models/predictor.assay
  metadata: *models

# What --time-limit cut in each stage, and how many fits came from the cache.
modelling_log:
  type: assay.datasets.files.StoredObject
  filepath: data/06_models/modelling_log.assay
  metadata: *models

tuning_log:
  type: assay.datasets.files.StoredObject
  filepath: data/06_models/tuning_log.assay
  metadata: *models

refit_log:
  type: assay.datasets.files.StoredObject
  filepath: data/06_models/refit_log.assay
  metadata: *models

# Evaluation

policy: {<<: *in_memory, metadata: *evaluation}
given_evaluation_settings: {<<: *in_memory, metadata: *evaluation}
evaluation_settings: {<<: *in_memory, metadata: *evaluation}
error_spread: {<<: *in_memory, metadata: *evaluation}
uncertainty: {<<: *in_memory, metadata: *evaluation}
fold_uncertainty: {<<: *in_memory, metadata: *evaluation}
limits_refit_log: {<<: *in_memory, metadata: *evaluation}
limits_log: {<<: *in_memory, metadata: *evaluation}
rules: {<<: *in_memory, metadata: *evaluation}
assembled_model: {<<: *in_memory, metadata: *evaluation}
unfinished_model: {<<: *in_memory, metadata: *evaluation}
out_of_fold: {<<: *in_memory, metadata: *evaluation}
explanation: {<<: *in_memory, metadata: *evaluation}
curves: {<<: *in_memory, metadata: *evaluation}
curve_profiles: {<<: *in_memory, metadata: *evaluation}
curves_log: {<<: *in_memory, metadata: *evaluation}
receipt: {<<: *in_memory, metadata: *evaluation}
training_summary: {<<: *in_memory, metadata: *evaluation}

champions:
  <<: *store
  type: assay.datasets.registry.Champions
  name: ${setting:name}
  target: ${setting:ingestion.target}

earlier_test_uses:
  <<: *store
  type: assay.datasets.registry.TestLedger

test_uses:
  <<: *store
  type: assay.datasets.registry.TestLedger
  metadata: *evaluation

version_archive:
  <<: *store
  type: assay.datasets.registry.VersionArchive
  name: ${setting:name}
  model: ${setting:inference.model}

version_model: {<<: *in_memory, metadata: *evaluation}
version_test_rows: {<<: *in_memory, metadata: *evaluation}

refit:
  type: assay.datasets.files.StoredObject
  filepath: data/06_models/refit.assay
  metadata: *evaluation

track_record:
  type: assay.datasets.files.StoredObject
  filepath: data/07_model_output/track_record.assay
  metadata: *evaluation

model:
  type: assay.datasets.files.StoredObject
  filepath: data/06_models/finished_model.assay
  metadata: *evaluation

study:
  type: assay.datasets.files.StoredObject
  filepath: data/07_model_output/study.assay
  metadata: *evaluation

test_result:
  type: assay.datasets.files.StoredObject
  filepath: data/07_model_output/test_result.assay
  metadata: *evaluation

verdict:
  type: assay.datasets.files.StoredObject
  filepath: data/07_model_output/verdict.assay
  metadata: *evaluation

threshold_table:
  type: assay.datasets.files.CsvFile
  filepath: data/07_model_output/threshold_table.csv
  metadata: *evaluation

holdout_input:
  type: assay.datasets.files.CsvFile
  filepath: data/07_model_output/holdout_input.csv
  metadata: *evaluation

holdout_predictions:
  type: assay.datasets.files.CsvFile
  filepath: data/07_model_output/holdout_predictions.csv
  metadata: *evaluation

holdout_metrics:
  type: assay.datasets.files.JsonFile
  filepath: data/07_model_output/holdout_metrics.json
  metadata: *evaluation

baseline_holdout:
  type: assay.datasets.files.JsonFile
  filepath: data/07_model_output/baseline_holdout.json
  metadata: *evaluation

# Reporting

report_context: {<<: *in_memory, metadata: *reporting}
figures: {<<: *in_memory, metadata: *reporting}

error_slices:
  type: assay.datasets.files.CsvFile
  filepath: data/08_reporting/error_slices.csv
  metadata: *reporting

error_by_period:
  type: assay.datasets.files.CsvFile
  filepath: data/08_reporting/error_by_period.csv
  metadata: *reporting

importance:
  type: assay.datasets.files.CsvFile
  filepath: data/08_reporting/importance.csv
  metadata: *reporting

rule_counts:
  type: assay.datasets.files.CsvFile
  filepath: data/08_reporting/rules.csv
  metadata: *reporting

leaderboard_plot:
  type: assay.datasets.files.FigureFile
  filepath: data/08_reporting/plots/leaderboard.json
  metadata: *reporting

learning_curve_plot:
  type: assay.datasets.files.FigureFile
  filepath: data/08_reporting/plots/learning_curve.json
  metadata: *reporting

importance_plot:
  type: assay.datasets.files.FigureFile
  filepath: data/08_reporting/plots/importance.json
  metadata: *reporting

report:
  type: assay.datasets.files.TextFile
  filepath: data/08_reporting/report.html
  metadata: *reporting

model_card:
  type: assay.datasets.files.MarkdownFile
  filepath: data/08_reporting/model_card.md
  metadata: *reporting

eval_summary:
  type: assay.datasets.files.MarkdownFile
  filepath: data/08_reporting/eval_summary.md
  metadata: *reporting

# Registry

evaluation_result: {<<: *in_memory, metadata: *registry}
released_model: {<<: *in_memory, metadata: *registry}
artifacts: {<<: *in_memory, metadata: *registry}
promotion: {<<: *in_memory, metadata: *registry}

registered_model:
  <<: *store
  type: assay.datasets.registry.NewVersion
  metadata: *registry

run_meta:
  <<: *store
  type: assay.datasets.registry.RunMeta
  filepath: data/08_reporting/run_meta.json
  metadata: *registry

# In use

model_in_use:
  <<: *store
  type: assay.datasets.registry.ModelInUse
  name: ${setting:name}
  model: ${setting:inference.model}
  metadata: *registry

monitored_rows: &new_rows
  type: assay.datasets.user_tables.NewRows
  inference: ${setting:inference}
  out: ${setting:inference.out}
  logins: *logins
  metadata: *raw

new_rows: *new_rows
new_parts: {<<: *in_memory, metadata: *use}
monitored_parts: {<<: *in_memory, metadata: *use}

earlier_checks: &monitoring_log
  <<: *store
  type: assay.datasets.registry.MonitoringLog
  name: ${setting:name}
  model: ${setting:inference.model}
  metadata: *registry

recorded_check: {<<: *monitoring_log, metadata: *use}
check: {<<: *in_memory, metadata: *use}
check_files: {<<: *in_memory, metadata: *use}

predictions:
  type: assay.datasets.user_outputs.PredictionsFile
  filepath: ${setting:inference.out}
  metadata: *use

monitor_page:
  type: assay.datasets.user_outputs.SignedPage
  filepath: ${setting:monitoring.out}/monitor.html
  generator: Assay monitor
  metadata: *use

monitor_summary:
  type: assay.datasets.user_outputs.SignedSummary
  filepath: ${setting:monitoring.out}/monitor.json
  generator: Assay monitor
  metadata: *use

# Improvement

process: {<<: *in_memory, metadata: *use}
window_test_rows: {<<: *in_memory, metadata: *use}
response_surface: {<<: *in_memory, metadata: *use}
best_ranges: {<<: *in_memory, metadata: *use}
unchecked_window: {<<: *in_memory, metadata: *use}
process_window: {<<: *in_memory, metadata: *use}
changes: {<<: *in_memory, metadata: *use}
given_parts: {<<: *in_memory, metadata: *use}

window_test_uses:
  <<: *store
  type: assay.datasets.registry.TestLedger
  metadata: *use

window_page:
  type: assay.datasets.user_outputs.SignedPage
  filepath: ${setting:window.out}/window.html
  generator: Assay window
  metadata: *use

window_summary:
  type: assay.datasets.user_outputs.SignedSummary
  filepath: ${setting:window.out}/window.json
  generator: Assay window
  metadata: *use

given_rows:
  <<: *new_rows
  out: ${setting:whatif.out}

before_and_after:
  type: assay.datasets.user_outputs.WhatIfFile
  filepath: ${setting:whatif.out}
  metadata: *use
