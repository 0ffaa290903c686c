echo "# Page" > page.md
cat > "$SYNCD_TRAJECTORY" <<'END'
{"agent": {"name": "answerer", "version": "1"}, "final_metrics": {"total_cost_usd": 0.01}, "steps": [
  {"step_id": 1, "source": "agent", "message": "Done.", "tool_calls": [
    {"tool_call_id": "1", "function_name": "Skill", "arguments": {"skill": "title"}},
    {"tool_call_id": "2", "function_name": "Bash", "arguments": {"command": "git log"}}]}]}
END
echo Done.
