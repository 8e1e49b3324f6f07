; Installs for the current user, without administrator rights. windows.py defines the names in capitals.
Target ${TARGET}
!include MUI2.nsh
!include LogicLib.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Confomics"
!define CLASSES "Software\Classes"

Name "Confomics"
BrandingText "Confomics ${VERSION}"
OutFile "${INSTALLER}"
RequestExecutionLevel user
ManifestDPIAware true
InstallDir "$LOCALAPPDATA\Programs\Confomics"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation
SetCompressor lzma
AllowSkipFiles off

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "Confomics"
VIAddVersionKey FileDescription "Confomics installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright ""

!define MUI_ICON "${ARTWORK}\confomics.ico"
!define MUI_UNICON "${ARTWORK}\confomics.ico"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${ARTWORK}\welcome.bmp"
!define MUI_WELCOMEFINISHPAGE_BITMAP_STRETCH AspectFitHeight
!define MUI_HEADERIMAGE
!define MUI_HEADERIMAGE_RIGHT
!define MUI_HEADERIMAGE_BITMAP_STRETCH AspectFitHeight
!define MUI_HEADERIMAGE_BITMAP "${ARTWORK}\header.bmp"
!define MUI_WELCOMEPAGE_TITLE "Install Confomics ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "Confomics predicts outcomes from omics data, and says how sure each prediction \
    is.$\r$\n$\r$\nIt is installed for you alone, and needs neither administrator rights nor the internet. \
    An earlier version is replaced. Your projects are kept."
!define MUI_FINISHPAGE_TITLE "Confomics is installed"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu. Its first page offers examples to try."
!define MUI_FINISHPAGE_RUN "$INSTDIR\Confomics.exe"
!define MUI_FINISHPAGE_RUN_TEXT "Open Confomics now"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Confomics will be removed. Your projects, models and reports are kept."

!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows lets nobody write to a program that is running.
!macro WaitUntilClosed program
  ${DoWhile} ${FileExists} "$INSTDIR\${program}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Confomics is still open. Close it, then choose Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro RefreshFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro WaitUntilClosed Confomics.exe
  !insertmacro WaitUntilClosed confomics-cli.exe
  ; Only the earlier version's uninstaller knows which files were its own.
  ${If} ${FileExists} "$INSTDIR\Confomics.exe"
    DetailPrint "Removing the earlier version"
    ExecWait '"$INSTDIR\Uninstall.exe" /S _?=$INSTDIR'
  ${EndIf}

  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  File /r "${APP}\*"
  SetOutPath "$DOCUMENTS" ; The folder in which the shortcut starts the app.
  CreateShortcut "$SMPROGRAMS\Confomics.lnk" "$INSTDIR\Confomics.exe"

  WriteRegStr HKCU "${CLASSES}\.confomics" "" "Confomics.Project"
  WriteRegStr HKCU "${CLASSES}\Confomics.Project" "" "Confomics project"
  WriteRegStr HKCU "${CLASSES}\Confomics.Project\DefaultIcon" "" "$INSTDIR\Confomics.exe,0"
  WriteRegStr HKCU "${CLASSES}\Confomics.Project\shell\open\command" "" '"$INSTDIR\Confomics.exe" "%1"'
  !insertmacro RefreshFileTypes

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "Confomics"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\Confomics.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\Uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed Confomics.exe
  !insertmacro WaitUntilClosed confomics-cli.exe
  !include "${REMOVALS}"
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Confomics.lnk"
  DeleteRegKey HKCU "${CLASSES}\.confomics"
  DeleteRegKey HKCU "${CLASSES}\Confomics.Project"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  !insertmacro RefreshFileTypes
SectionEnd
