mkdir -p site
echo "# $SYNCD_STEP" > "site/$SYNCD_STEP.md"
syncd done "$SYNCD_STEP" > /dev/null
