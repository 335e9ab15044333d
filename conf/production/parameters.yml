# A team's MLflow server. docs/scaling.md has the commands that start it.
tracking:
  uri: ${env:MLFLOW_TRACKING_URI,'http://127.0.0.1:5000'}

evaluation:
  promotion: manual
