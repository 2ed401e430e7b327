{{- if .Values.backfill.enabled }}
{{- $pod := include "proviso.pod" (list . (dict
  "group" (.Values.backfill.group | default (printf "%s-backfill" (include "proviso.group" .)))
  "output-topic" .Values.backfill.outputTopic
  "from" .Values.backfill.from
  "until-end" true
)) }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- /* A Job's pod cannot be changed, so a changed one is a new Job, which resumes from the group's offsets. */}}
  name: {{ include "proviso.fullname" . }}-backfill-{{ list $pod .Values.podLabels .Values.podAnnotations | toJson | sha256sum | trunc 8 }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "proviso.labels" . | nindent 4 }}
spec:
  template:
    metadata:
      labels:
        {{- $labels := set (include "proviso.instanceLabels" . | fromYaml) "app.kubernetes.io/component" "backfill" }}
        {{- merge $labels .Values.podLabels | toYaml | nindent 8 }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      restartPolicy: Never
      {{- $pod | nindent 6 }}
  # A pod that is evicted before the end exits 1, and another resumes; that must not use up the retries.
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - {type: DisruptionTarget, status: "True"}
{{- end }}
