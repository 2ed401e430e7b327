apiVersion: v1
kind: Service
metadata:
  name: {{ include "proviso.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "proviso.labels" . | nindent 4 }}
spec:
  selector: {{- include "proviso.selectorLabels" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
