console.log('Dose and response');
